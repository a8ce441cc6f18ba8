// Keeps the report fresh, chooses a pool, and hands it to the parts of the page.

import {ask} from './api.js';
import {showCapacityForm} from './capacity.js';
import {createCharts} from './charts.js';
import {byId, el, fill, link} from './dom.js';
import {showFigures} from './figures.js';
import {showFleet} from './fleet.js';
import {clock} from './format.js';
import {rank, showHeadline, worst} from './headline.js';
import {showHistory} from './history.js';
import {showTables} from './tables.js';

const REFRESH_MILLIS = 2000;

const drawCharts = createCharts();
const anchor = (name) => `#${encodeURIComponent(name)}`;

let pools = {};
let chosen;
let updated;
let problem;

/** The pool in the address, or else the one that was worst off when the page opened. */
function choose(names) {
  return names.find((name) => anchor(name) === location.hash)
    ?? names.find((name) => name === chosen)
    ?? [...names].sort((a, b) => rank(worst(pools[a])) - rank(worst(pools[b])))[0];
}

function tab(name) {
  const {tone, title} = worst(pools[name]);
  const state = problem ? 'Out of date' : title;
  return Object.assign(link(anchor(name), problem ? '' : tone, name, el('span', 'unseen', `: ${state}`)), {
    title: state, ariaCurrent: name === chosen ? 'page' : null,
  });
}

function showFreshness() {
  document.body.classList.toggle('stale', !!problem);
  byId('stale').hidden = !problem;
  const age = updated ? ` These figures are out of date: they are from ${clock(updated)}.` : '';
  fill('stale', problem ? `${problem}${age} Still trying.` : '');
  fill('updated', updated ? `Updated ${clock(updated)}` : '');
}

function show() {
  const names = Object.keys(pools);
  chosen = choose(names);
  const pool = pools[chosen];
  const summary = pool ? `${worst(pool).title} · ${chosen}` : 'Pool sizing';
  document.title = problem ? `No answer · ${chosen ?? 'Pool sizing'}` : summary;
  fill('announcement', pool ? summary : ''); // has no figures, so that it is read out only when the state changes
  fill('pools', ...names.map(tab));
  showFreshness();
  byId('pool').hidden = !pool?.verdict;
  byId('notice').hidden = !!pool?.verdict || !updated;
  if (!pool?.verdict) {
    fill('notice', pool ? `${chosen} is not managed. ${pool.reason}` : 'This application has no HikariCP pool.');
    return;
  }
  showHeadline(chosen, pool);
  showFigures(pool);
  showHistory(pool);
  showTables(pool);
  showFleet(pool);
  showCapacityForm(chosen, pool);
  drawCharts(pool);
}

async function refresh() {
  const answer = await ask({timeline: true});
  setTimeout(refresh, REFRESH_MILLIS);
  problem = answer.problem;
  if (!problem) {
    pools = answer.pools;
    updated = new Date();
  }
  show();
}

addEventListener('hashchange', show);
refresh();
