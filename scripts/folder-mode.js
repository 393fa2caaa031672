// Becomes `dist/index.js`, which Late runs with the system's Node when it is given our folder in place of a URL.
import { root, runOnOwnNode } from './own-node.js';

runOnOwnNode(['dist/cli.js', 'mcp', ...process.argv.slice(2)], root);
