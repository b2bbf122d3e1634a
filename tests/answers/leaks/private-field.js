// holder: queue (Queue) . #jobs (Array)
class Queue {
  #jobs = []; // <- declared
  add(job) {
    this.#jobs.push(job); // <- adds
  }
}
const queue = new Queue();
