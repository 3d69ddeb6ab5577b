"use strict";

// The page shows a decision at once, and the server is told in the same order. One that is not saved is taken back.
class ServerStore {
  constructor({ url, draft, decisions }) {
    Object.assign(this, { url, draft, decisions: JSON.parse(decisions), queue: Promise.resolve() });
  }

  get(id) {
    return this.decisions[id];
  }

  set(id, decision) {
    const before = this.decisions[id];
    this.decisions[id] = decision;
    this.onChange();
    this.send(this.url, { id, draft: this.draft, ...decision }).then((answer) => {
      // An undo that was ahead in the queue has put back the server's older decisions.
      this.decisions[id] = answer ? decision : before;
      this.onChange();
    });
  }

  async undo() {
    const answer = await this.send(byId("undo").dataset.url, {});
    if (!answer?.undone) return null;
    this.decisions = answer.decisions;
    toast(answer.undone);
    return answer.subject;
  }

  send(url, fields) {
    this.queue = this.queue.then(async () => {
      try {
        const answer = await ask(url, fields);
        showUndo(answer.undo);
        return answer;
      } catch (error) {
        toast(`That was not saved. ${error.message}`, true);
        return null;
      }
    });
    return this.queue;
  }
}

startReview(new ServerStore(byId("store").dataset));
