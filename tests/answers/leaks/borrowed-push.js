// holder: seen (Array)
let seen = []; // <- declared
function note(x) {
  Array.prototype.push.call(seen, x); // <- adds
}
function show(other) {
  Array.prototype.push.call(other, seen);
  return Array.prototype.slice.call(seen, 1);
}
