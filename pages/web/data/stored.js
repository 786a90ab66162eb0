/** A value that outlives a reload of this tab. Without storage it is simply not kept. */
export class Stored {
  #name;

  constructor(project, name) {
    this.#name = `linkwise/${project}/${name}`;
  }

  read() {
    try {
      return JSON.parse(sessionStorage.getItem(this.#name));
    } catch {
      return null;
    }
  }

  write(value) {
    try {
      sessionStorage.setItem(this.#name, JSON.stringify(value));
    } catch (error) {
      console.warn(`${this.#name} will not survive a reload`, error);
    }
  }
}
