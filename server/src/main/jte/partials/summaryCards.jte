@import dev.belay.server.console.SummaryCard
@import java.util.List
@param List<SummaryCard> cards
@param String cssClasses = ""
<dl class="summary-cards ${cssClasses}">
  @for(SummaryCard card : cards)
    <div class="card summary-card ${card.severity().toString()}"><dt>${card.label()}</dt><dd class="value">${card.value()}</dd><dd class="detail">${card.detail()}</dd></div>
  @endfor
</dl>
