@param String name
@param String title
@param String subtitle
<section class="card" data-chart="${name}">
  <header><h2>${title}</h2><span class="muted small">${subtitle}</span></header>
  <div class="chart" role="img" aria-label="${title} over time. The table below has the values."></div>
  <details class="chart-table">
    <summary><span class="visually-hidden">${title}: </span>Show as a table</summary>
    <div class="scroll" role="region" aria-label="${title} as a table" tabindex="0"><table></table></div>
  </details>
</section>
