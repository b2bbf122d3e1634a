// holder: items (Array)
const items = []; // <- declared
function keep(list, value) {
  list.push(value);
}
function step(order) {
  keep(items, order); // <- adds
}
