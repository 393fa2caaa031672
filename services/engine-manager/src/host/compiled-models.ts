import { existsSync, globSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { userDataDir } from '@orchestrator/common/disk';
import { readSettingsFile } from '@orchestrator/common';
import { type CompiledModel, isMapping, MiB, parseJson } from '@orchestrator/proto';

/** The models that late-infer keeps in folders of its own. */
export class CompiledModels {
  private readonly compiledDir: string;
  private readonly downloadsDir: string;

  constructor(variables: Record<string, string | undefined>) {
    const data = userDataDir(process.env);
    this.compiledDir = variables.LATE_COMPILED_DIR ?? join(data, 'late', 'compiled');
    this.downloadsDir = variables.LATE_HF_HOME ?? join(data, 'late', 'hf');
  }

  list(): CompiledModel[] {
    return this.records().map(({ model, folder, snapshot }) => {
      const config = snapshot ? jsonAt(join(snapshot, 'config.json')) : undefined;
      const files = snapshot ? globSync('*.safetensors', { cwd: snapshot }).map((name) => join(snapshot, name)) : [];
      const bytes = files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
      const hasIr = existsSync(join(folder, 'openvino', 'openvino_model.xml'));
      return {
        model,
        hasIr,
        weightsMiB: Math.ceil(bytes / MiB),
        metadata: config && { source: 'config', config, weightsBytes: bytes || undefined },
      };
    });
  }

  async delete(model: string): Promise<void> {
    const folder = this.records().find((record) => record.model === model)?.folder;
    if (!folder) return;
    const download = `models--${model.replaceAll(/[/\\]/g, '--')}`;
    for (const path of [join(this.downloadsDir, download), join(this.downloadsDir, 'hub', download), folder])
      await rm(path, { recursive: true, force: true });
  }

  private records(): { model: string; folder: string; snapshot: string | undefined }[] {
    return globSync('*/late-compile.json', { cwd: this.compiledDir }).flatMap((name) => {
      const file = join(this.compiledDir, name);
      const { model_id: model, snapshot } = jsonAt(file) ?? {};
      return typeof model === 'string'
        ? { model, folder: dirname(file), snapshot: typeof snapshot === 'string' ? snapshot : undefined }
        : [];
    });
  }
}

function jsonAt(file: string): Record<string, unknown> | undefined {
  const value = parseJson(readSettingsFile(file) ?? '');
  return isMapping(value) ? value : undefined;
}
