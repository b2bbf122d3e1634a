// A small web shop that takes orders. It has a few shape problems, and it leaks.
'use strict';

class Customer {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.name = 'customer-' + id;
    this.tier = id % 3;
    this.credit = 5000;
    this.orders = 0;
    this.spent = 0;
  }
}

class Session {
  /** @param {number} id @param {Customer} customer */
  constructor(id, customer) {
    this.token = 'token-' + ((id * 2654435761) >>> 0).toString(16);
    this.customer = customer;
    /** @type {object[]} */
    this.visits = [];
  }
}

class Payment {
  /** @param {number} amount */
  constructor(amount) {
    this.amount = amount;
    /** @type {string | undefined} */
    this.cardNumber = '4242-' + amount;
    this.currency = 'EUR';
  }
}

class Statistics {
  constructor() {
    this.count = 0;
    this.average = 0;
    this.largest = 0;
  }

  /** @param {number} day */
  trend(day) {
    return this.largest + day;
  }
}

/** @typedef {{serial: number, units: number, coupon?: string, gift?: boolean, note?: string, price?: any}} Order */
/** @typedef {{zone: number, floor: number, distance: number}} Address */

/** @param {number} serial */
function makeOrder(serial) {
  /** @type {Order} */
  const order = { serial, units: 1 + (serial % 7) };
  if (serial % 2 === 0) order.coupon = 'SAVE' + (serial % 10);
  if (serial % 3 === 0) order.gift = true;
  if (serial % 5 === 0) order.note = 'leave at the door';
  order.price = 10 + (serial % 40);
  return order;
}

/** @param {number} serial @returns {Address} */
function addressOf(serial) {
  if (serial % 3) return { zone: serial % 9, floor: serial % 4, distance: serial % 50 };
  return { distance: serial % 20, zone: serial % 9, floor: 0 };
}

/** @param {Order} order @param {Address} address */
function total(order, address) {
  const shipping = address.zone * 2 + (address.floor > 2 ? 3 : 0) + (address.distance >> 3);
  return order.price * order.units + shipping;
}

/** @param {Customer} customer @param {number} amount */
function discount(customer, amount) {
  if (customer.tier === 2) return amount >> 3;
  return customer.orders > 50 ? amount >> 4 : 0;
}

/** @param {Customer} customer @param {number} amount */
function charge(customer, amount) {
  customer.orders += 1;
  customer.spent += amount;
  customer.credit -= amount;
  const payment = new Payment(amount);
  delete payment.cardNumber;
  return payment;
}

/** @param {Customer & {flaggedOn?: number}} customer @param {number} day */
function review(customer, day) {
  if (customer.credit > 0) return;
  customer.credit = 5000;
  if (customer.id % 4 === 0) customer.flaggedOn = day;
}

/** @param {Statistics} statistics @param {number} amount */
function observe(statistics, amount) {
  statistics.count += 1;
  if (amount > statistics.largest) statistics.largest = amount;
  if (statistics.count > 2000) statistics.average += (amount - statistics.average) / 64;
}

/** @param {Order} order @param {Order} other */
function isAlike(order, other) {
  return order.units === other.units && Math.abs(order.price - other.price) < 5;
}

/** "Others also bought". @param {Order} order @param {Order[]} recent */
function countAlike(order, recent) {
  let count = 0;
  for (const other of recent) if (isAlike(order, other)) count += 1;
  return count;
}

/** @param {Order[]} orders */
function indexByReference(orders) {
  /** @type {Record<string, Order>} */
  const index = {};
  for (const order of orders) index['ref-' + order.serial] = order;
  return index;
}

const customers = Array.from({ length: 40 }, (_, id) => new Customer(id));
const statistics = new Statistics();
/** @type {Map<string, Session>} */
const sessionCache = new Map();
Object.assign(globalThis, { sessionCache });
/** @type {Order[]} */
const recentOrders = [];
let serial = 0;


/** Nothing ever takes a session out of the cache. @param {Customer} customer @param {Order} order */
function remember(customer, order) {
  const session = new Session(order.serial, customer);
  session.visits.push({ path: ['/cart', order.units].join('/'), order });
  sessionCache.set(session.token, session);
}

/** Each week's campaign is plugged into the class while the shop is running. @param {number} week */
function launchCampaign(week) {
  /** @type {any} */ (Statistics.prototype)['campaign' + week] = () => week;
}

/** @param {number} days */
function forecast(days) {
  let sum = 0;
  for (let day = 0; day < days; day++) sum = (sum + statistics.trend(day)) % 9973;
  return sum;
}

/** @param {number} day */
function runDay(day) {
  if (day % 7 === 0 && day < 70) launchCampaign(day / 7);
  for (let i = 0; i < 300; i++) forecast(30);
  const express = [];
  const orders = 120 + 40 * (day % 5);
  for (let i = 0; i < orders; i++) {
    const order = makeOrder(serial++);
    const customer = customers[i % customers.length];
    const amount = total(order, addressOf(order.serial));
    observe(statistics, charge(customer, amount - discount(customer, amount)).amount);
    review(customer, day);
    if (i % 2 === 0) remember(customer, order);
    if (i < 4 + 3 * (day % 7)) express.push(order);
    recentOrders[order.serial % 500] = order;
    sendReceipt(customer, order, amount);
  }
  return indexByReference(express);
}

/** @typedef {string | {tag: string, children: Markup[]}} Markup */

/** @param {string} tag @param {Markup[]} children @returns {Markup} */
function element(tag, ...children) {
  return { tag, children };
}

/** @param {number} cents */
function formatMoney(cents) {
  return (cents / 100).toFixed(2) + ' EUR';
}

/** @param {string} label @param {number} cents */
function priceRow(label, cents) {
  return element('tr', element('th', label), element('td', element('b', formatMoney(cents))));
}

/** @param {Customer} customer @param {Order} order @param {number} amount */
function layOutReceipt(customer, order, amount) {
  const table = element('table', priceRow(`${order.units} × tea & cake`, order.price), priceRow('Total', amount));
    const hint = element('p', `${countAlike(order, recentOrders)} others bought the like`);
  return element('html', element('body', element('h1', `Thank you, ${customer.name}`), table, hint));
}

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Markup[]} children */
function renderAll(children) {
  let html = '';
  for (const child of children) html += render(child);
  return html;
}

/** @param {Markup} markup @returns {string} */
function render(markup) {
  if (typeof markup === 'string') return escapeHtml(markup);
  return `<${markup.tag}>${renderAll(markup.children)}</${markup.tag}>`;
}

/** @param {Customer} customer @param {Order} order @param {number} amount */
function sendReceipt(customer, order, amount) {
  return render(layOutReceipt(customer, order, amount)).length;
}

// Usage: shop.js DAYS [SNAPSHOT-PREFIX]. With --expose-gc, every fifth day ends with a full collection.
const days = Number(process.argv[2] || 30);
const snapshotPrefix = process.argv[3];
for (let day = 0; day < days; day++) {
  runDay(day);
  if (global.gc && day % 5 === 4) global.gc();
  if (snapshotPrefix && day === 9) require('v8').writeHeapSnapshot(snapshotPrefix + '-before.heapsnapshot');
}
if (snapshotPrefix) require('v8').writeHeapSnapshot(snapshotPrefix + '-after.heapsnapshot');
console.log(`${serial} orders, ${statistics.average.toFixed(2)} on average`);
