// holder: orders (Array)
const orders: Order[] = []; // <- declared
function draft(orders: Order[]): Map<string, Order> {
  orders.push(first());
  return index(orders);
}
function take(order: Order): void {
  orders.push(order); // <- adds
}
