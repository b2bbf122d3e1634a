// holder: orders (Array)
const orders = []; // <- declared
const retry = (order) => orders.push(order);
const take = (id) => orders.push(new Order(id)); // <- adds
