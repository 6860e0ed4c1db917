// A heap of about 2 million objects, for benchmarks.
//
//   node large.js OUT_FILE [ORDERS]
class Customer {
  constructor(i) {
    this.name = ['customer', i].join(' ');
    this.orders = [];
  }
}

class Order {
  constructor(i, customer) {
    this.code = ['order', i].join('-');
    this.customer = customer;
    this.lines = [{ price: i + 0.5, order: this }];
    customer.orders.push(this);
  }
}

const count = Number(process.argv[3] ?? 310000);
const customers = Array.from({ length: count / 10 }, (_, i) => new Customer(i));
globalThis.orders = new Map();
for (let i = 0; i < count; i++) {
  const order = new Order(i, customers[(i * 7919) % customers.length]);
  orders.set(order.code, order);
}
require('v8').writeHeapSnapshot(process.argv[2]);
