// shapes.js COUNT: messages with optional fields in varying order, read at shared sites. It makes 3.6 maps a message.
'use strict';
let seed = 1;

/** @param {number} limit */
function random(limit) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return (seed >>> 8) % limit;
}

const fields = Array.from({ length: 40 }, (_, index) => 'field' + index);

/** @param {number} id */
function message(id) {
  /** @type {Record<string, any>} */
  const result = { id };
  for (let left = 3 + random(6); left > 0; left--) result[fields[random(40)]] = random(9) ? random(100) : 'text';
  return result;
}

/** @param {Record<string, any>} received */
function enrich(received) {
  received.receivedAt = 1;
  return received;
}

let total = 0;
for (let id = 0; id < Number(process.argv[2]); id++) total += enrich(message(id)).id;
console.log(total);
