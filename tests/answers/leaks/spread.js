// holder: orders (Array)
let orders = []; // <- declared
function take(order) {
  orders.splice(0, 1);
  orders = orders.filter(isOpen);
  orders = [...orders, order]; // <- adds
}
