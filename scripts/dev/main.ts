// `npm run dev`: a stack of its own that restarts on save, behind Vite, with a scripted model.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { serveGui } from './gui.ts';
import { scriptedConfig, startScriptedModel } from './model.ts';
import { watchServices } from './services.ts';

// Directly in the checkout, so that its build counts as a checkout's.
const buildDir = join(import.meta.dirname, '..', '..', '.dev');
const home = join(buildDir, 'home');
const configFile = join(home, 'agents.config.yaml');
mkdirSync(home, { recursive: true });
if (!existsSync(configFile)) writeFileSync(configFile, scriptedConfig);

const port = await getPort({ host: '127.0.0.1' });
const gatewayOrigin = `http://127.0.0.1:${String(port)}`;
const model = await startScriptedModel();
const guiOrigin = await serveGui(gatewayOrigin);

// These would lead to the files, or the network address, of the stack that the developer uses for real.
const ofRealStack = /^AGENT_ORCHESTRATOR_(STATE_DIR|CONFIG|ALLOWLIST|MODELS_DIR|GUI_HOST|MCP_HOST)$/;
const stop = watchServices({
  buildDir,
  env: {
    AGENT_ORCHESTRATOR_DISCOVERY: 'off',
    AGENT_ORCHESTRATOR_LOG_LEVEL: 'warn',
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofRealStack.test(name))),
    AGENT_ORCHESTRATOR_HOME: home,
    AGENT_ORCHESTRATOR_GUI_PORT: String(port),
    // So that Late goes on finding the real stack.
    XDG_CONFIG_HOME: home,
    SCRIPTED_MODEL_URL: model.baseUrl,
  },
  print: (line) => console.log(line.replaceAll(gatewayOrigin, guiOrigin)),
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop().then(() => process.exit(0)));
