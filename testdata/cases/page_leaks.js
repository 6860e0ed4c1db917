// The usual leaks of a page, one in each class. With "fixed", each is mended as heapsh advises.
// node page_leaks.js FOLDER CHROMIUM [fixed]
const runInTab = require('./tab.js');

const [folder, chromium, mode] = process.argv.slice(2);
runInTab(folder, chromium, 3, `<!doctype html><body><main></main><button id="save"></button><ul id="log"></ul><iframe id="reader"></iframe><script>
const fixed = ${mode == 'fixed'};
const main = document.querySelector('main');
const saveButton = document.getElementById('save');
const rows = () => new Array(20000).fill(0.5);
const mount = (tag) => main.appendChild(document.createElement(tag));

class Chart {
  rows = rows();
  onResize = () => this.rows.length;
  constructor() { addEventListener('resize', this.onResize); }
  destroy() { if (fixed) removeEventListener('resize', this.onResize); }
}

class Editor {
  rows = rows();
  onSave = () => this.rows.length;
  constructor() { saveButton.addEventListener('click', this.onSave); }
  destroy() { if (fixed) saveButton.removeEventListener('click', this.onSave); }
}

class Clock {
  rows = rows();
  constructor() { this.timer = setInterval(() => this.rows.length, 60000); }
  destroy() { if (fixed) clearInterval(this.timer); }
}

class Spinner {
  rows = rows();
  constructor() { this.spin(); }
  spin() { this.frame = requestAnimationFrame(() => this.spin()); }
  destroy() { if (fixed) cancelAnimationFrame(this.frame); }
}

class Outline {
  rows = rows();
  observer = new MutationObserver(() => this.rows.length);
  constructor() { this.observer.observe(document.body, { attributes: true }); }
  destroy() { if (fixed) this.observer.disconnect(); }
}

class Ruler {
  rows = rows();
  observer = new ResizeObserver(() => this.rows.length);
  constructor() { this.observer.observe(main); }
  destroy() { if (fixed) this.observer.disconnect(); }
}

class Teaser {
  rows = rows();
  observer = new IntersectionObserver(() => this.rows.length);
  constructor() { this.observer.observe(main); }
  destroy() { if (fixed) this.observer.disconnect(); }
}

class Theme {
  rows = rows();
  query = matchMedia('(prefers-color-scheme: dark)');
  onChange = () => this.rows.length;
  constructor() { this.query.addEventListener('change', this.onChange); }
  destroy() { if (fixed) this.query.removeEventListener('change', this.onChange); }
}

class Presence {
  rows = rows();
  channel = new BroadcastChannel('presence');
  constructor() { this.channel.onmessage = () => this.rows.length; }
  destroy() { if (fixed) this.channel.close(); }
}

const tooltips = new Set();
class Tooltip {
  element = mount('div');
  constructor() {
    this.element.rows = rows();
    tooltips.add(this.element);
  }
  destroy() {
    this.element.remove();
    if (fixed) tooltips.delete(this.element);
  }
}

class Logger {
  line = document.getElementById('log').appendChild(document.createElement('li'));
  destroy() { if (fixed) this.line.remove(); }
}

function mountFrame() {
  const frame = mount('iframe');
  frame.contentWindow.eval('var rows = new Array(20000).fill(0.5); var settings = { zoom: 1 }; function onScroll() {}');
  return frame;
}

const lastSettings = [];
class Preview {
  frame = mountFrame();
  destroy() {
    const { settings } = this.frame.contentWindow;
    lastSettings[fixed ? 0 : lastSettings.length] = fixed ? structuredClone(settings) : settings;
    this.frame.remove();
  }
}

class Advert {
  frame = mountFrame();
  constructor() { addEventListener('scroll', this.frame.contentWindow.onScroll); }
  destroy() {
    if (fixed) removeEventListener('scroll', this.frame.contentWindow.onScroll);
    this.frame.remove();
  }
}

const pages = [];
async function turnPage() {
  const reader = document.getElementById('reader');
  if (fixed) pages.length = 0;
  await new Promise((loaded) => {
    reader.onload = loaded;
    reader.srcdoc = '<script>var rows = new Array(20000).fill(0.5); function search() {}<' + '/script>';
  });
  pages.push(reader.contentWindow.search);
}

// Two listeners that have neither a name nor a class.
function useKeys() {
  const keyRows = rows();
  if (!fixed) document.addEventListener('keydown', () => keyRows.length);
}
function useWheel() {
  const wheelRows = rows();
  if (!fixed) document.addEventListener('wheel', () => wheelRows.length);
}

async function work() {
  useKeys();
  useWheel();
  await turnPage();
  const parts = [Chart, Editor, Clock, Spinner, Outline, Ruler, Teaser, Theme, Presence, Tooltip, Logger, Preview, Advert].map((Part) => new Part());
  await new Promise(requestAnimationFrame);
  parts.forEach((part) => part.destroy());
}
</script>`);
