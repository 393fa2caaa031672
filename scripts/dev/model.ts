import { ScriptedModel } from '../../test/support/scripted-model.ts';

/** Two backends, so that there can be a debate. */
export const scriptedConfig = `# Yours to edit. Delete it to get this one back, or empty it to see the first run.
backends:
  alpha: { type: vllm, baseUrl: '\${SCRIPTED_MODEL_URL}', model: alpha }
  beta: { type: vllm, baseUrl: '\${SCRIPTED_MODEL_URL}', model: beta }
`;

const sample = `
| Part | Shows |
| --- | --- |
| This table | **Markdown** as it streams |

\`\`\`ts
const answer = 6 * 7;
\`\`\`
`;

const inWords = (text: string): string[] => text.split(/(?<=\s)/);

export async function startScriptedModel(): Promise<ScriptedModel> {
  const server = await ScriptedModel.start();
  server.models = ['alpha', 'beta'];
  server.respond = ({ model, messages }) => ({
    reasoning: inWords('No model is at work here, so there is little to think about.'),
    text: inWords(`This is the scripted model ${model}, at message ${String(messages.length)}.\n${sample}`),
    firstTokenMs: 300,
    paceMs: 25,
  });
  return server;
}
