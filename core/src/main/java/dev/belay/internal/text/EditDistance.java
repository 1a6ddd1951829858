package dev.belay.internal.text;

/** Computes the edit distance between two names, to detect a typo. */
public final class EditDistance {
  private EditDistance() {}

  /** Counts insertions, deletions, substitutions and transpositions of adjacent characters. */
  public static int countEdits(String first, String second) {
    int[][] edits = new int[first.length() + 1][second.length() + 1];
    for (int i = 0; i <= first.length(); i++) {
      for (int j = 0; j <= second.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int substitutionCost =
            edits[i - 1][j - 1] + (first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(substitutionCost, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && first.charAt(i - 1) == second.charAt(j - 2)
            && first.charAt(i - 2) == second.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[first.length()][second.length()];
  }
}
