// holder: orders (Array)
const orders = []; // <- declared
function explain() {
  // orders.push(order) would leak.
  return `orders.push(${orders.length})` + /orders.push(.)/.source;
}
