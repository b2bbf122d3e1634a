// holder: orders (Array)
// let orders = old.orders;
function seed(orders) {
  orders.push(1);
}
const orders = []; // <- declared
shop.orders.push(2);
orders.push(3); // <- adds
