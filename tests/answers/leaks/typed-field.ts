// holder: store (Store) . items (Array)
class Store {
  private items: object[] = []; // <- declared
  add(order: object): void {
    this.items.push(order); // <- adds
  }
}
const store = new Store();
