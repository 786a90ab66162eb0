const TIMEOUT_MS = 30_000;

/** The server understood the request and refused it. The message says why. */
export class Refusal extends Error {}

/** The server cannot do it just now, and has said why. */
export class Hindrance extends Error {}

/** The server's routes for one project. */
export class Api {
  constructor(project, identity) {
    this.project = identity ? { project, identity } : { project };
  }

  address(route, parameters = {}) {
    return `/api/${route}?${new URLSearchParams({ ...this.project, ...parameters })}`;
  }

  get(route, parameters = {}) {
    return this.#request(route, parameters, {});
  }

  post(route, body) {
    const headers = { "Content-Type": "application/json" };
    return this.#request(route, {}, { method: "POST", headers, body: JSON.stringify(body) });
  }

  /** A large file takes the server a while to write, so there is no time limit. */
  async file(route) {
    return (await this.#fetch(route, {}, {})).blob();
  }

  async #request(route, parameters, options) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    return (await this.#fetch(route, parameters, { ...options, signal })).json();
  }

  async #fetch(route, parameters, options) {
    const response = await fetch(this.address(route, parameters), options);
    if (response.status === 400) throw new Refusal((await response.json()).error);
    if ([401, 503].includes(response.status)) throw new Hindrance((await response.json()).error);
    if (!response.ok) throw new Error(`${route} answered ${response.status}`);
    return response;
  }
}
