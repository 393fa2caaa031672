import { relative, resolve } from 'node:path';
import { type Bus, readStream } from '@orchestrator/common';
import {
  type ActionOf,
  approvalProcedures,
  type Arguments,
  type Caller,
  type ChangeSetRef,
  type Edit,
  files,
  OrchestratorError,
  type Output,
  type Procedure,
  streams,
  type Ticket,
} from '@orchestrator/proto';
import type { Patience, Waiter } from '../calls/patience.ts';
import { normalPath } from './normal-path.ts';

type Ask<P extends keyof typeof files> = Omit<Arguments<(typeof files)[P]>, 'changeSet'>;

export interface Asker extends Waiter {
  caller: Caller;
  patience: Patience;
}

/** These act on the computer and not on a folder, so in a sandbox they would do nothing. */
const hostWide =
  /(^|[;&|(\n]\s*)(sudo|doas|pkexec|(apt|apt-get|dnf|yum|zypper|apk|brew|port|snap|flatpak|winget|choco|scoop|pipx)\s+(-\S+\s+)*(install|add|remove|uninstall|upgrade|update)|pacman\s+-[SRU]|(npm|pnpm)\s+(i|install|add)\s+([^;&|\n]*\s)?(-g|--global))\b/;

const quotedText = /'[^']*'|"[^"]*"|<<[^]*/g;

/** A run's view of a granted folder: its change set, and the way to ask the user. It can write nothing itself. */
export class Workspace {
  private reserved = new Map<string, string>();

  constructor(
    private readonly bus: Bus,
    readonly changeSet: ChangeSetRef,
    private readonly asker: Asker,
    private readonly author: string,
  ) {}

  /** Files that other tasks have, each with the task's id. */
  reserve(paths = new Map<string, string>()): void {
    this.reserved = paths;
  }

  heads(wanted: Ask<'heads'>): Promise<Output<typeof files.heads>> {
    return this.call(files.heads, { ...wanted, changeSet: this.changeSet });
  }

  authored(wanted: Ask<'authored'>): Promise<Output<typeof files.authored>> {
    return this.call(files.authored, { ...wanted, changeSet: this.changeSet });
  }

  list(scan: Ask<'list'>): Promise<Output<typeof files.list>> {
    return this.call(files.list, { ...scan, changeSet: this.changeSet });
  }

  search(query: Ask<'search'>): Promise<Output<typeof files.search>> {
    return this.call(files.search, { ...query, changeSet: this.changeSet });
  }

  read(request: Ask<'read'>): Promise<Output<typeof files.read>> {
    return this.call(files.read, { ...request, changeSet: this.changeSet });
  }

  /** Whether the user has no such file, whatever the draft holds. */
  isNew(path: string): Promise<boolean> {
    return this.call(files.isNew, { path, changeSet: this.changeSet });
  }

  origin(): Promise<string | null> {
    return this.call(files.origin, { changeSet: this.changeSet });
  }

  async edit(edits: Edit[], callId: string): Promise<void> {
    const { root } = this.changeSet;
    for (const given of edits.flatMap((edit) => (edit.kind === 'move' ? [edit.path, edit.to] : edit.path))) {
      const task = this.reserved.get(normalPath(relative(root, resolve(root, normalPath(given)))));
      if (task)
        throw new OrchestratorError('forbidden', `${given} belongs to the task "${task}".`, 'Leave it to that task.');
    }
    await this.call(files.edit, { edits, callId, author: this.author, changeSet: this.changeSet });
  }

  async commandFor(command: string, network: boolean, image: string | undefined): Promise<ActionOf<'command'>> {
    const wide = hostWide.test(command.replaceAll(quotedText, ''));
    const sandbox = wide ? { kind: 'none' as const } : await this.call(approvalProcedures.chooseSandbox, { image });
    return {
      kind: 'command',
      changeSet: this.changeSet,
      command,
      network: network || sandbox.kind === 'none',
      sandbox,
      hostWide: wide,
    };
  }

  run(
    permit: { action: ActionOf<'command'>; ticket: Ticket },
    signal: AbortSignal,
  ): AsyncGenerator<Output<typeof streams.runCommand>[]> {
    return readStream(
      this.bus,
      streams.runCommand,
      { ...permit, author: this.author },
      { caller: this.asker.caller, signal },
    );
  }

  private call<P extends Procedure>(procedure: P, input: Arguments<P>): Promise<Output<P>> {
    return callFor(this.asker, this.bus, procedure, input);
  }
}

export function callFor<P extends Procedure>(
  asker: Asker,
  bus: Bus,
  procedure: P,
  input: Arguments<P>,
): Promise<Output<P>> {
  return asker.patience.with(() => bus.call(procedure, input, { caller: asker.caller }), asker);
}
