package dev.belay.server.web;

/** An sRGB color as {@code 0xRRGGBB}, from which colors with WCAG AA text contrast are derived. */
record BrandColor(int rgb) {
  static final BrandColor BLACK = new BrandColor(0x000000);
  static final BrandColor WHITE = new BrandColor(0xffffff);

  /** The darkest background of accent text in console.css's light theme: a tint of black. */
  static final BrandColor LIGHT_BACKGROUND = new BrandColor(0xe3e3e3);

  /** The lightest background of accent text in console.css's dark theme: a tint of white. */
  static final BrandColor DARK_BACKGROUND = new BrandColor(0x303137);

  private static final double MIN_TEXT_CONTRAST = 4.5;

  /** Returns white or black, one of which has enough contrast on any color. */
  BrandColor chooseTextColor() {
    return computeContrast(WHITE) >= MIN_TEXT_CONTRAST ? WHITE : BLACK;
  }

  /** Returns this color, darkened or lightened until it is legible on {@code background}. */
  BrandColor adjustForBackground(BrandColor background) {
    BrandColor limit = background.chooseTextColor();
    BrandColor color = this;
    for (int percent = 2; color.computeContrast(background) < MIN_TEXT_CONTRAST; percent += 2) {
      color = mixWith(limit, percent);
    }
    return color;
  }

  /** Returns a variant on which {@link #chooseTextColor} has at least the same contrast. */
  BrandColor computeHoverColor() {
    return mixWith(chooseTextColor().equals(WHITE) ? BLACK : WHITE, 12);
  }

  /** Returns the contrast ratio that WCAG 2 defines, from 1 to 21. */
  double computeContrast(BrandColor other) {
    double ratio = (computeLuminance() + 0.05) / (other.computeLuminance() + 0.05);
    return Math.max(ratio, 1 / ratio);
  }

  private BrandColor mixWith(BrandColor other, int otherPercent) {
    int mixedRgb = 0;
    for (int shift = 0; shift <= 16; shift += 8) {
      int sum = getChannel(shift) * (100 - otherPercent) + other.getChannel(shift) * otherPercent;
      mixedRgb |= (sum / 100) << shift;
    }
    return new BrandColor(mixedRgb);
  }

  private double computeLuminance() {
    return 0.2126 * linearizeChannel(16)
        + 0.7152 * linearizeChannel(8)
        + 0.0722 * linearizeChannel(0);
  }

  private double linearizeChannel(int shift) {
    double value = getChannel(shift) / 255.0;
    return value <= 0.04045 ? value / 12.92 : Math.pow((value + 0.055) / 1.055, 2.4);
  }

  private int getChannel(int shift) {
    return (rgb >> shift) & 0xff;
  }

  @Override
  public String toString() {
    return "#%06x".formatted(rgb);
  }
}
