/** Draws medians as bars and p95 as ticks, on one scale. */
export function drawChart(title, bars) {
  const [left, width, rowHeight, top] = [270, 400, 30, 62];
  const scale = width / Math.max(...bars.map(({ p95 }) => p95));
  const height = top + bars.length * rowHeight + 10;
  const rows = bars.map(({ label, median, p95, isOurs }, index) => {
    const y = top + index * rowHeight;
    const at = (ms) => (left + ms * scale).toFixed(1);
    return [
      `<text x="${left - 10}" y="${y + 14}" text-anchor="end">${label}</text>`,
      `<rect x="${left}" y="${y}" width="${(median * scale).toFixed(1)}" height="20" fill="${isOurs ? '#1f6feb' : '#8c959f'}"/>`,
      `<path d="M${at(median)} ${y + 10}H${at(p95)}m0 -5v10" stroke="#24292f" fill="none"/>`,
      `<text x="${(left + p95 * scale + 8).toFixed(1)}" y="${y + 14}">${median.toFixed(1)} ms</text>`,
    ].join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${height}" font-family="sans-serif" font-size="13" fill="#24292f">`,
    `<rect width="760" height="${height}" fill="#fff"/>`,
    `<text x="16" y="24" font-size="15" font-weight="bold">${title}</text>`,
    '<text x="16" y="44" fill="#57606a">Bars are medians and ticks are p95. Shorter is better.</text>',
    ...rows,
    '</svg>\n',
  ].join('\n');
}
