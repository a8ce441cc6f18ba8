// The tiles with a pool's present numbers.

import {el, fill} from './dom.js';
import {millis, number} from './format.js';

function figures({mode, state, size, usage}) {
  const figure = (label, value, detail, className = '') =>
    el('div', className, el('dt', '', label), el('dd', '', el('b', '', value), el('small', '', detail)));
  const adaptive = mode === 'adaptive' && state !== 'pinned';
  const baseline = () => {
    if (size.baseline > 0) {
      return figure('Baseline', size.baseline, 'are lent whatever they do, even above the limit');
    }
    return adaptive
      ? figure('Baseline', 'Off', 'suspended for a trial, or because fewer proved faster', 'note')
      : figure('Baseline', 'Off', 'applies only while the pool adapts');
  };
  return [
    figure('In SQL', usage.inSql, 'in a statement now'),
    figure('Limit', size.limit, `may be in SQL at once; ${adaptive ? 'trials move it' : 'equal to the size'}`),
    figure('In use', usage.active, `lent now, in SQL or not; ${usage.open} open, peak ${usage.peak}`),
    baseline(),
    figure('Size', size.current,
      `kept open; recommended ${size.recommended}, floor ${size.floor}, guaranteed ${size.guaranteed}, ceiling ${size.ceiling}`),
    figure('Waiting', usage.waiting, `${number(usage.timeouts)} timed out and ${number(usage.refused)} refused so far`,
      usage.waiting ? 'warn' : ''),
    figure('Throughput', number(usage.throughput), 'borrows per second'),
    figure('Wait, p99', millis(usage.waitMillis.p99), `median ${millis(usage.waitMillis.p50)}`),
    figure('Hold, p99', millis(usage.holdMillis.p99), `median ${millis(usage.holdMillis.p50)}`),
  ];
}

export function showFigures(pool) {
  fill('figures', ...figures(pool));
}
