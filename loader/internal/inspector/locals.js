// This function runs in a paused program, and must change nothing there. Only its small answer
// leaves the program: asking for the variables themselves would copy each giant string.

/**
 * @typedef {object} Value
 * @property {string} type
 * @property {number} length
 * @property {number} [bytes]
 * @property {number} [buffer_bytes]
 * @property {boolean} [holds_bytes]
 * @property {number} [wasm_class] The number of a dart2wasm object's class.
 */

/**
 * Lists the large values among the variables of some scopes, the innermost first.
 * @param {...Record<string, any>} scopes
 * @returns {(Value & {scope: number, key?: string})[]}
 */
function largeLocals(...scopes) {
  const leastLength = 1 << 16;
  // A larger collection is not searched for a key.
  const mostEntries = 1000;
  const longestKey = 80;

  /**
   * Takes a value of WebAssembly out of the debugger's wrapping.
   * @param {any} wrapped
   * @returns {any}
   */
  const unwrap = (wrapped) => wrapped?.value;

  /**
   * Lists the fields of a struct of WebAssembly. A release build has no names for them.
   * @param {any} struct
   * @returns {any[]}
   */
  function fieldsOf(struct) {
    const isStruct = typeof struct === 'object' && struct !== null && '$field0' in struct;
    return isStruct ? Object.values(struct).map(unwrap) : [];
  }

  /**
   * @param {any} value
   * @returns {boolean}
   */
  const isWasmArray = (value) => typeof value === 'object' && typeof value?.length === 'number';

  /**
   * Describes what may be a typed list of dart2wasm. That has its class first, then an array, and its length last.
   * @param {any} struct
   * @returns {Value | undefined}
   */
  function describeWasm(struct) {
    const fields = fieldsOf(struct);
    const array = fields.find(isWasmArray);
    const length = fields.at(-1);
    if (array === undefined || typeof length !== 'bigint') return undefined;
    return { type: '', length: Number(length), buffer_bytes: array.length, wasm_class: Number(fields[0]) || 0 };
  }

  /**
   * @param {any} value
   * @returns {Value | undefined}
   */
  function describe(value) {
    if (typeof value === 'string') return { type: 'String', length: value.length };
    if (ArrayBuffer.isView(value) && 'length' in value) {
      const view = /** @type {Uint8Array} */ (value);
      const holdsBytes = view.length === view.byteLength;
      return { type: view[Symbol.toStringTag], length: view.length, bytes: view.byteLength, buffer_bytes: view.buffer.byteLength, holds_bytes: holdsBytes };
    }
    if (!Array.isArray(value)) return undefined;
    let holdsBytes = true;
    for (let i = 0; i < value.length; i += Math.ceil(value.length / 100)) {
      holdsBytes &&= typeof value[i] === 'number' && value[i] === (value[i] & 255);
    }
    return { type: 'Array', length: value.length, holds_bytes: holdsBytes };
  }

  /**
   * Lists a small collection as keys that alternate with their values, as Dart's JSON encoder does with a map.
   * @param {any} holder
   * @returns {any[]}
   */
  function keysAndValues(holder) {
    if (Array.isArray(holder)) return holder.length <= mostEntries ? holder : [];
    if (holder instanceof Map) return holder.size <= mostEntries ? [...holder].flat() : [];
    if (holder === null || typeof holder !== 'object' || Object.getPrototypeOf(holder) !== Object.prototype) return [];
    return Object.keys(holder).slice(0, mostEntries).flatMap((key) => [key, Object.getOwnPropertyDescriptor(holder, key)?.value]);
  }

  /**
   * @param {any} value
   * @returns {string | undefined}
   */
  function keyOf(value) {
    for (const local of locals) {
      const entries = local.isWasm ? [] : keysAndValues(local.value);
      const at = entries.indexOf(value);
      if (at % 2 === 1 && typeof entries[at - 1] === 'string') return entries[at - 1];
    }
    return undefined;
  }

  /**
   * The debugger makes a new object each time that one of WebAssembly is read, so this goes by class and length.
   * @param {Value} list
   * @returns {string | undefined}
   */
  function wasmKeyOf(list) {
    for (const local of locals) {
      // A Map has its keys and values in its last array, and a String its text in its last field.
      const entries = local.isWasm ? fieldsOf(local.value).findLast(isWasmArray) : undefined;
      if (entries === undefined || entries.length > mostEntries) continue;
      for (let at = 1; at < entries.length; at += 2) {
        const other = describeWasm(unwrap(entries[at]));
        const key = fieldsOf(unwrap(entries[at - 1])).at(-1);
        if (other?.wasm_class === list.wasm_class && other?.length === list.length && typeof key === 'string') return key;
      }
    }
    return undefined;
  }

  const locals = scopes.flatMap((variables, scope) =>
    Object.keys(variables).map((name) => {
      const isWasm = name.startsWith('$') && typeof variables[name]?.type === 'string';
      return { scope, isWasm, value: isWasm ? unwrap(variables[name]) : variables[name] };
    }),
  );
  const found = [];
  for (const { scope, isWasm, value } of locals) {
    const large = isWasm ? describeWasm(value) : describe(value);
    if (large === undefined || large.length < leastLength) continue;
    // Comparing two giant strings would flatten them.
    const key = isWasm ? wasmKeyOf(large) : large.type === 'String' ? undefined : keyOf(value);
    found.push({ ...large, scope, key: key?.slice(0, longestKey) });
  }
  return found;
}
