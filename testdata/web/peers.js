// Runs another heap tool on a snapshot. Install them outside the repository:
//
//   npm install --prefix FOLDER --ignore-scripts @memlab/core@2.0.7 @vscode/v8-heap-parser@0.1.0
//   NODE_PATH=FOLDER/node_modules node peers.js memlab|vscode SNAPSHOT [SIZES_FILE]
//
// Both go from the file to retained sizes. memlab can write each node's to SIZES_FILE.
const fs = require('fs');
const path = require('path');

const [peer, snapshot, sizes] = process.argv.slice(2);

async function memlab() {
  const { config, utils } = require('@memlab/core');
  config.muteConsole = true;
  const heap = await utils.getSnapshotFromFile(snapshot, { buildNodeIdIndex: true });
  const { default: TraceFinder } = require(path.join(path.dirname(require.resolve('@memlab/core')), 'paths/TraceFinder'));
  new TraceFinder().calculateAllNodesRetainedSizes(heap);
  if (sizes) {
    const lines = [];
    heap.nodes.forEach((node) => void lines.push(node.retainedSize));
    fs.writeFileSync(sizes, lines.join('\n'));
  }
}

function vscode() {
  const graph = require('@vscode/v8-heap-parser').decode_bytes(fs.readFileSync(snapshot));
  const [largest] = graph.get_class_groups(0, 1, false);
  console.log(largest.name(), largest.retained_size);
}

({ memlab, vscode })[peer]();
