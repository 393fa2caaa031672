import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, SettingsFeed } from '@orchestrator/common';
import {
  engineKindSchema,
  engineTitles,
  type Hardware,
  host,
  type Input,
  OrchestratorError,
  type Output,
  type ProcessState,
} from '@orchestrator/proto';
import { CompiledModels } from './compiled-models.ts';
import { findProgram } from './find-program.ts';
import { Spawner } from './spawner.ts';

/** All that an engine inherits: where things are, and nothing that could hold a key. */
const inherited =
  /^(PATH|HOME|USER|LANG|TMPDIR|TEMP|USERPROFILE|(LOCAL)?APPDATA|SystemRoot|XDG_(DATA|CACHE)_HOME|(DY)?LD_LIBRARY_PATH|CUDA_HOME|ROCM_PATH|ONEAPI_ROOT|(HTTPS?|NO)_PROXY|SSL_CERT_FILE)$/i;

/** Starts engines on the host. It is part of engine-manager, or under compose the `host` command. */
@Controller()
export class HostController {
  constructor(
    readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'engine-manager'>,
    private readonly spawner: Spawner,
  ) {}

  @Handles(host.hardware)
  async hardware(): Promise<Hardware> {
    return (await import('../hardware/read-hardware.ts')).readHardware({ inContainer: false });
  }

  @Handles(host.survey)
  async survey(): Promise<Output<typeof host.survey>> {
    const { variables } = await this.settings.current();
    const installed = engineKindSchema.options.filter((engine) => findProgram(engine, this.context.layout, variables));
    return { installed, compiled: new CompiledModels(variables).list() };
  }

  @Handles(host.launch)
  async launch({ id, engine, args, env }: Input<typeof host.launch>): Promise<true> {
    const { variables } = await this.settings.current();
    const program = findProgram(engine, this.context.layout, variables);
    if (!program)
      throw new OrchestratorError(
        'not_found',
        `${engineTitles[engine]} is not installed.`,
        'Start the model from Local models, which offers to fetch it.',
      );
    const basics = Object.entries(process.env).filter(([name]) => inherited.test(name));
    await this.spawner.launch(id, program, args, { ...Object.fromEntries(basics), ...variables, ...env });
    return true;
  }

  @Handles(host.inspect)
  inspect({ id, withLog }: Input<typeof host.inspect>): Promise<ProcessState> {
    return this.spawner.inspect(id, withLog);
  }

  @Handles(host.stop)
  async stop({ id }: Input<typeof host.stop>): Promise<true> {
    await this.spawner.stop(id);
    return true;
  }

  @Handles(host.deleteCompiled)
  async deleteCompiled({ model }: Input<typeof host.deleteCompiled>): Promise<true> {
    await new CompiledModels((await this.settings.current()).variables).delete(model);
    return true;
  }
}
