// holder: seen (Array)
let seen = []; // <- declared
function note(order) {
  seen = [order].concat(seen).sort(); // <- adds
}
function trim(order) {
  seen = [order, ...seen].slice(0, 10);
}
