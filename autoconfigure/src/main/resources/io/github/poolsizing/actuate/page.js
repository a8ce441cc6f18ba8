'use strict';

const REFRESH_MILLIS = 2000;
const PATIENCE_MILLIS = 10000;

/** Worst first. A verdict that is not listed counts as a warning. */
const TONES = ['bad', 'warn', 'note', 'good'];
const VERDICTS = {
  bad: ['POOL_LOCKED', 'STATEMENTS_HANG', 'CANNOT_CONNECT', 'SERVER_FULL', 'LEAK', 'OVERLOADED'],
  note: ['OVERSIZED', 'WARMING_UP'],
  good: ['HEALTHY'],
};

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString(undefined, {maximumFractionDigits: value < 100 ? 1 : 0});
const percent = (part) => `${Math.round(part * 100)}%`;
const millis = (value) => (value < 1000 ? `${number(value)} ms` : `${number(value / 1000)} s`);
const words = (code) => (code[0] + code.slice(1).toLowerCase()).replaceAll('_', ' ').replace('sql', 'SQL');
const tone = ({verdict}) => (verdict ? TONES.find((each) => VERDICTS[each]?.includes(verdict.code)) ?? 'warn' : '');

const drawCharts = createCharts(byId('timeline'), byId('curve'));
let pools = {};
let chosen;

/** Strings become text nodes, so a name from the application is never parsed as markup. */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Leaves alone what has not changed, so that text stays selected while somebody copies it. */
function fill(id, ...children) {
  const target = byId(id);
  const next = target.cloneNode();
  next.append(...children);
  if (!next.isEqualNode(target)) {
    target.replaceChildren(...next.childNodes);
  }
}

function bar(part, className = '') {
  const filled = el('span', className);
  filled.style.width = percent(Math.min(1, part));
  return el('span', 'bar', filled);
}

function row(...cells) {
  return el('tr', '', ...cells.map((cell) => el('td', '', ...[cell].flat())));
}

function figures({mode, state, size, usage}) {
  const figure = (label, value, detail, className = '') =>
    el('div', className, el('dt', '', label), el('dd', '', el('b', '', value), el('small', '', detail)));
  const adaptive = mode === 'adaptive' && state !== 'pinned';
  const baseline = () => {
    if (size.baseline > 0) {
      return figure('Baseline', size.baseline, 'are lent whatever they do, even above the limit');
    }
    return adaptive
      ? figure('Baseline', 'Off', 'suspended: trials showed that fewer are faster', 'note')
      : figure('Baseline', 'Off', 'applies only while the pool adapts');
  };
  return [
    figure('In SQL', usage.inSql, 'in a statement now'),
    figure('Limit', size.limit, `may be in SQL at once; ${adaptive ? 'trials move it' : 'equal to the size'}`),
    figure('In use', usage.active, `lent now, in SQL or not; ${usage.open} open, peak ${usage.peak}`),
    baseline(),
    figure('Size', size.current,
      `kept open; recommended ${size.recommended}, floor ${size.floor}, guaranteed ${size.guaranteed}, ceiling ${size.ceiling}`),
    figure('Waiting', usage.waiting, `${number(usage.timeouts)} timed out and ${number(usage.refused)} refused so far`, usage.waiting ? 'warn' : ''),
    figure('Throughput', number(usage.throughput), 'borrows per second'),
    figure('Wait, p99', millis(usage.waitMillis.p99), `median ${millis(usage.waitMillis.p50)}`),
    figure('Hold, p99', millis(usage.holdMillis.p99), `median ${millis(usage.holdMillis.p50)}`),
  ];
}

function budget({budget: fleet, inputs, size}) {
  if (!fleet) {
    return [];
  }
  const sharing = inputs.poolsOnServer.value;
  const claim = (when, replicas, each) => {
    const total = replicas * sharing * each;
    const sum = `${replicas} ${replicas === 1 ? 'replica' : 'replicas'}${sharing > 1 ? ` × ${sharing} pools` : ''} × ${each}`;
    return el('div', '', `${when}: ${sum} = `, el('b', '', total),
      bar(total / Math.max(1, fleet.connections), total > fleet.connections ? 'bad' : ''));
  };
  return [
    el('p', '', el('b', '', `${fleet.connections} connections`),
      `: ${inputs.share.value} of the server's ${fleet.usable} usable after ${fleet.reserve} in reserve.`),
    claim(inputs.replicas.value ? 'At this size' : 'At this size, assuming', inputs.replicas.value ?? 1, size.current),
    claim('In a rollout', fleet.peakReplicas, size.current),
    claim('In a rollout at the guarantee', fleet.peakReplicas, size.guaranteed),
  ];
}

function showPool(name, pool) {
  byId('verdict').className = `card wide ${tone(pool)}`;
  fill('subject', `${name} · ${pool.mode} · ${pool.state}`);
  fill('code', words(pool.verdict.code));
  fill('message', pool.verdict.message);
  fill('action', pool.verdict.action);
  fill('figures', ...figures(pool));
  fill('findings', ...pool.findings.map(({code, message, action}) =>
    el('li', '', el('code', '', code), el('p', '', message, ' ', el('b', '', action)))));
  fill('holders', ...pool.holders.map(({site, doing, share, outsideSql, frees}) => row(
    [el('code', '', site), el('p', 'muted', `meanwhile: ${doing}`)],
    [percent(share), bar(share)], percent(outsideSql), `about ${number(frees)}`)));
  fill('flows', ...pool.flows.map(({name: flow, share, waiting, waitMillis, refused, wouldRefuse, overloaded}) => row(
    [el('code', '', flow), el('p', 'muted', `${overloaded ? 'overloaded; ' : ''}${waiting} waiting`)],
    [percent(share), bar(share)], millis(waitMillis), wouldRefuse ? `would be ${number(wouldRefuse)}` : number(refused))));
  fill('decisions', ...pool.decisions.map(({time, of, from, to, reason}, index) => el('li', '',
    el('span', 'mark', index + 1), el('b', '', `${of === 'limit' ? 'Limit' : 'Size'} ${from} → ${to}`),
    el('small', '', new Date(time).toLocaleString()), el('p', '', reason))).reverse());
  fill('fleet', ...fleetView(pool));
  fill('counted', pool.fleet ? `counted at ${new Date(pool.fleet.time).toLocaleTimeString()}` : '');
  fill('no-fleet', `The replicas are not counted: ${pool.inputs.replicas.source}.`);
  fill('budget', ...budget(pool));
  fill('explanation', ...pool.explanation.map((step) => el('li', '', step)));
  fill('inputs', ...Object.entries(pool.inputs).map(([input, {value, source}]) => row(input, value ?? '–', source)));
  byId('curve').hidden = pool.curve.length === 0;
  byId('no-curve').hidden = pool.curve.length > 0;
  drawCharts(pool);
}

/** The pool in the address, or else the one that was worst off when the page opened. */
function choose(names) {
  const rank = (name) => [...TONES, ''].indexOf(tone(pools[name]));
  return names.find((name) => `#${encodeURIComponent(name)}` === location.hash)
    ?? names.find((name) => name === chosen)
    ?? [...names].sort((a, b) => rank(a) - rank(b))[0];
}

function show() {
  const names = Object.keys(pools);
  chosen = choose(names);
  const pool = pools[chosen];
  fill('pools', ...names.map((name) => Object.assign(el('a', tone(pools[name]), name), {
    href: `#${encodeURIComponent(name)}`, ariaCurrent: name === chosen ? 'page' : null,
  })));
  byId('pool').hidden = !pool?.verdict;
  byId('notice').hidden = !!pool?.verdict;
  document.title = pool?.verdict ? `${words(pool.verdict.code)} · ${chosen}` : 'Pool sizing';
  if (pool?.verdict) {
    showPool(chosen, pool);
  } else {
    fill('notice', pool ? `${chosen} is not managed. ${pool.reason}` : 'This application has no HikariCP pool.');
  }
}

async function refresh() {
  try {
    // From the origin, since fetch refuses a relative address on a page whose own address has credentials.
    const response = await fetch(`${location.origin}${location.pathname}?timeline=true`, {
      // The second header keeps Spring Security from prompting for a password at every refresh.
      headers: {'Accept': 'application/json', 'X-Requested-With': 'XMLHttpRequest'},
      cache: 'no-store', redirect: 'manual', signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    if (!response.ok) {
      throw new Error(response.status > 403 ? `status ${response.status}` : 'reload to sign in again');
    }
    pools = (await response.json()).pools;
    show();
    fill('updated', `Updated ${new Date().toLocaleTimeString()}`);
    byId('stale').hidden = true;
  } catch (error) {
    fill('stale', `These figures are out of date: no answer from the application (${error.message}). Still trying.`);
    byId('stale').hidden = false;
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

addEventListener('hashchange', show);
refresh();
