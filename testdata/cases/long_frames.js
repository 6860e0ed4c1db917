// A page whose frames are slow. A closure holds `performance`, as React's scheduler does.
// Right answer: no finding, since the browser's buffers of entries are bounded. With "marks" the
// page adds entries of its own, and with "nodes" it appends to its DOM: both leak.
// node long_frames.js FOLDER CHROMIUM [marks|nodes]
const runInTab = require('./tab.js');

const [folder, chromium, leak] = process.argv.slice(2);
runInTab(folder, chromium, 8, `<!doctype html><body><div id="top"></div><main><ul></ul></main><script>
const now = ((clock) => function now() { return clock.now(); })(performance);
const main = document.querySelector('main');
function work(i) {
  document.getElementById('top').style.height = i % 2 * 200 + 'px';
  if (${leak == 'marks'}) performance.mark('work');
  if (${leak == 'nodes'}) main.firstChild.append(document.createElement('li'));
  setTimeout(() => { const end = now() + 70; while (now() < end); });
  return new Promise((done) => setTimeout(() => requestAnimationFrame(done), 20));
}
</script>`);
