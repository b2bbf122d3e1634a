// holder: seen (Array)
let seen = []; // <- declared
function replace(index, order) {
  seen.splice(index, 1, order);
  seen = seen.concat();
}
function insert(index, order) {
  seen.splice(index, 0, order); // <- adds
}
