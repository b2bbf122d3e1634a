// holder: orders (Array)
const orders = []; // <- declared
const take = (order) => orders.push(order);
const retry = (order) => orders.unshift(order);
