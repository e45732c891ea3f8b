// What every page knows of the installation. app.js keeps it up to date.

export const site = {
  /** The answer of /api/about. */
  about: null,
  /** The latest answer of /api/status. */
  status: null,
  /** The name given to each of the latest tracks. */
  names: new Map(),
};

/** Ask for the open page to be brought up to date. */
export const changed = () => dispatchEvent(new Event("changed"));
