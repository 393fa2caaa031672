import { Injectable } from '@nestjs/common';
import { Bus, derivedId } from '@orchestrator/common';
import {
  sizeInWords,
  type Caller,
  engines,
  fitInWords,
  operations,
  OrchestratorError,
  procedures,
} from '@orchestrator/proto';
import { Backends } from '../backends/backends.ts';
import { setupHelp } from '../backends/setup-help.ts';
import type { Run } from '../generated/client.ts';
import { readOrder } from './engine-order.ts';
import type { ControlTopic } from './intent.ts';

const escapeHatch = '_To put this to a model instead, start the message with `@` and the name of a backend._';

const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

/** The orchestrator's own answers, in Markdown, from what its services report to this caller. */
@Injectable()
export class ControlAnswers {
  constructor(
    private readonly backends: Backends,
    private readonly bus: Bus,
  ) {}

  /** An order to start, stop, download or delete becomes an approval, whoever gave it. */
  async order(
    { id: runId, threadId, message: words }: Pick<Run, 'id' | 'threadId' | 'message'>,
    caller: Caller,
  ): Promise<{ text: string; approvalId?: string; request?: string }> {
    const id = derivedId(runId, 'order');
    try {
      const request = await this.bus.call(
        engines.request,
        { id, runId, threadId, words, ...readOrder(words) },
        { caller },
      );
      return {
        text: `This is how I read that. Nothing happens until it is approved.\n\n${escapeHatch}`,
        approvalId: id,
        request,
      };
    } catch (error) {
      if (!(error instanceof OrchestratorError)) throw error;
      return { text: `Nothing was changed. ${error.message} ${error.problem.nextStep}\n\n${escapeHatch}` };
    }
  }

  async about(topic: Exclude<ControlTopic, 'engine'>, caller: Caller): Promise<string> {
    return `${await (topic === 'backends' ? this.readiness() : this[topic](caller))}\n\n${escapeHatch}`;
  }

  private async hardware(caller: Caller): Promise<string> {
    const { accelerators, ramMiB, cpuCount, notes } = await this.bus.call(operations.list_hardware, {}, { caller });
    const gpus = accelerators.map(
      ({ name, vramMiB }) => `${name}, ${vramMiB ? `${sizeInWords(vramMiB)} of VRAM` : 'sharing the memory'}`,
    );
    const lines = [
      ...(gpus.length > 0 ? gpus : ['No GPU that could be found']),
      `${sizeInWords(ramMiB)} of memory`,
      `${String(cpuCount)} CPU threads`,
    ];
    return [`This computer has:\n\n${bullets(lines)}`, ...notes].join('\n\n');
  }

  private async models(caller: Caller): Promise<string> {
    const [{ models, recommended }, statuses, hardware] = await Promise.all([
      this.bus.call(procedures.modelOverview, {}, { caller }),
      this.backends.statuses(),
      this.hardware(caller),
    ]);
    const served = statuses
      .filter(({ local, ready }) => local && ready)
      .map(
        ({ id, modelChoices, onDemand, running }) =>
          `**${id}**: ${modelChoices.join(', ')}${onDemand ? (running ? ' (running)' : ' (stopped)') : ''}`,
      );
    const fitting = recommended.map((row) => `${row.id}: ${fitInWords(row)}`);
    const stored = models
      .filter(({ downloaded }) => downloaded)
      .map(({ name, format, weightsMiB }) => `${name} (${format}, ${sizeInWords(weightsMiB)})`);
    return [
      served.length > 0 ? `Local servers offer:\n\n${bullets(served)}` : 'No local server offers a model.',
      stored.length > 0 ? `The model store holds:\n\n${bullets(stored)}` : 'The model store is empty.',
      ...(fitting.length > 0
        ? [`From the catalog, these suit this computer. Say "start" and a name to get one:\n\n${bullets(fitting)}`]
        : []),
      hardware,
    ].join('\n\n');
  }

  private async readiness(): Promise<string> {
    const statuses = await this.backends.statuses();
    if (!statuses.some(({ ready }) => ready)) return setupHelp(statuses);
    return bullets(
      statuses.map(({ id, ready, local, model = '', reason = '' }) =>
        ready
          ? `**${id}** is ready with ${model} (${local ? 'local' : 'remote'}).`
          : `**${id}** is not ready: ${reason}`,
      ),
    );
  }

  private async folders(caller: Caller): Promise<string> {
    const { allowedDirectories, note } = await this.bus.call(operations.list_allowed_dirs, {}, { caller });
    const granted =
      allowedDirectories.length > 0
        ? `These folders are granted:\n\n${bullets(allowedDirectories.map((path) => `\`${path}\``))}`
        : 'No folder is granted.';
    return [
      granted,
      ...(note ? [note] : []),
      'Models can read a granted folder. What they change is written only after Approve.',
    ].join('\n\n');
  }
}
