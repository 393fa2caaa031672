import { type Environment, isSecretName, Layout, readEnvFile } from '@orchestrator/common/disk';
import type { Doors } from '@orchestrator/gateway';
import { OrchestratorError } from '@orchestrator/proto';

/** How this stack is set up, fixed at start. */
export interface Setup {
  layout: Layout;
  doors: Doors;
  /** As the shell gave it, keys included. For the gateway alone. */
  shell: Environment;
  /** The shell's variables over those of `.env`. */
  variables: Environment;
}

export function readSetup(distDir: string, mcpOnly = false): Setup {
  const shell = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value));
  // Out of the process, so that no SDK picks one up by itself and no child process inherits one.
  for (const name of Object.keys(shell)) {
    if (isSecretName(name) || /^(OPENAI|ANTHROPIC|OTEL_EXPORTER_OTLP)_/.test(name))
      Reflect.deleteProperty(process.env, name);
  }

  const variables = { ...readEnvFile(new Layout(distDir, shell).envFile), ...shell };
  const layout = new Layout(distDir, { ...variables, AGENT_ORCHESTRATOR_HOME: shell.AGENT_ORCHESTRATOR_HOME });
  return { layout, doors: { port: portFrom(variables, mcpOnly), mcpOnly }, shell, variables };
}

export function portVariable(mcpOnly: boolean | undefined): string {
  return `AGENT_ORCHESTRATOR_${mcpOnly ? 'MCP' : 'GUI'}_PORT`;
}

function portFrom(variables: Environment, mcpOnly: boolean): number {
  const setting = variables[portVariable(mcpOnly)];
  const port = Number(setting ?? (mcpOnly ? 8790 : 8787));
  if (Number.isInteger(port) && port > 0 && port < 65536) return port;
  throw new OrchestratorError(
    'invalid_input',
    `${portVariable(mcpOnly)} is "${String(setting)}".`,
    'Give a port from 1 to 65535.',
  );
}
