import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { OrchestratorError, type ProcessState } from '@orchestrator/proto';
import { connect, isMissing } from '../docker.ts';
import { containerName, containerSpec } from './container-spec.ts';
import type { Launch, Runner } from './runner.ts';

const graceSeconds = 4;
const linesRead = 5000;

@Injectable()
export class ContainerRunner implements Runner {
  /** Two stacks on one Docker leave each other's containers alone. */
  private readonly stack: string;

  constructor({ layout }: ServiceContext) {
    this.stack = hash('sha256', layout.hostStateDir ?? layout.stateDir).slice(0, 8);
  }

  nameOf(id: string): string {
    return containerName(this.stack, id);
  }

  async launch(id: string, { container, ...launch }: Launch): Promise<void> {
    if (!container) throw new TypeError('No image is given');
    await this.stop(id);
    try {
      await (await connect().createContainer(containerSpec(this.stack, id, { ...launch, container }))).start();
    } catch (error) {
      const { message } = error as Error;
      const nextStep = /device driver|nvidia/i.test(message)
        ? "Install NVIDIA's Container Toolkit, and restart Docker."
        : 'Check that Docker works and can reach the GPU.';
      throw new OrchestratorError('conflict', `The container did not start: ${message.trim()}.`, nextStep);
    }
  }

  async inspect(id: string, withLog: boolean): Promise<ProcessState> {
    const container = connect(10_000).getContainer(this.nameOf(id));
    try {
      const { Running: alive, ExitCode } = (await container.inspect()).State;
      const log = withLog ? await container.logs({ stdout: true, stderr: true, tail: linesRead }) : '';
      return { alive, exitCode: alive ? undefined : ExitCode, log: log.toString().replaceAll('\r\n', '\n') };
    } catch (error) {
      if (isMissing(error)) return { alive: false, log: '' };
      throw notAnswering(error);
    }
  }

  async stop(id: string): Promise<void> {
    const container = connect(30_000).getContainer(this.nameOf(id));
    // It may have stopped already. Removing it is what counts.
    await container.stop({ t: graceSeconds }).catch(() => undefined);
    await container.remove({ force: true }).catch((error: unknown) => {
      if (!isMissing(error)) throw notAnswering(error);
    });
  }
}

function notAnswering(error: unknown): OrchestratorError {
  return new OrchestratorError(
    'unavailable',
    `Docker does not answer: ${(error as Error).message.trim()}.`,
    'Start Docker, then try again.',
  );
}
