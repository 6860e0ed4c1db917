// .ci/run installs the packages outside the checkout, and names their folder in HEAPSH_NODE_MODULES.
import { createRequire } from 'node:module';

const require = createRequire(`${process.env.HEAPSH_NODE_MODULES}/`);
const js = require('@eslint/js');
const globals = require('globals');

// These scripts of the page are older than this check.
const olderScripts = 'address,common,controls,embedded,explorer,fetched,grid,grid_drawing,icicle,main,object,timeline,why';
// Test programs leak through these properties of the global object.
const leakedGlobals = ['app', 'blocks', 'byNumber', 'carts', 'growing', 'kept', 'ledger', 'orders', 'sessions'];

export default [
  { ignores: [`repl/internal/report/assets/{${olderScripts}}.js`] },
  js.configs.recommended,
  { files: ['repl/internal/report/assets/*.mjs'], languageOptions: { globals: globals.browser } },
  { files: ['.ci/**'], languageOptions: { globals: globals.node } },
  {
    files: ['testdata/**'],
    languageOptions: { globals: { ...globals.node, ...globals.browser, ...Object.fromEntries(leakedGlobals.map((name) => [name, 'readonly'])) } },
    // They keep what they never use, and one stops for a snapshot.
    rules: { 'no-unused-vars': 'off', 'no-debugger': 'off' },
  },
  { files: ['testdata/**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  // The inspector calls this file's one function.
  { files: ['loader/internal/inspector/locals.js'], rules: { 'no-unused-vars': ['error', { varsIgnorePattern: '^largeLocals$' }] } },
];
