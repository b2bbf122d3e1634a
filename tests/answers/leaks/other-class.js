// holder: shop (Shop) . items (Array)
class Log {
  constructor() {
    this.items = [];
  }
  write(line) {
    this.items.push(line);
  }
}
class Shop {
  constructor() {
    this.items = []; // <- declared
  }
  add(order) {
    this.items.push(order); // <- adds
  }
}
const shop = new Shop();
