// holder: orders (Array)
// says: the script does not parse
const orders = [];
function take(order) {
  orders.push(order;
}
