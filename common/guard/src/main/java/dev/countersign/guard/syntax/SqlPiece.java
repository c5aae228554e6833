package dev.countersign.guard.syntax;

import java.util.ArrayList;
import java.util.List;

/** A piece of SQL text, for showing it to a person. Joined, a text's pieces give the text back. */
public record SqlPiece(Kind kind, String text) {
  /** What a piece is. */
  public enum Kind {
    /** A keyword or a name. */
    WORD,
    /** A quoted string, or a quote or comment that never ends. */
    STRING,
    NUMBER,
    PARAMETER,
    /** One or more comments, with the spaces around them. */
    COMMENT,
    /** Spaces and punctuation. */
    OTHER
  }

  /** Splits any text, valid SQL or not. */
  public static List<SqlPiece> split(String sql) {
    List<SqlPiece> pieces = new ArrayList<>();
    int at = 0;
    for (Token token : Lexer.tokens(sql)) {
      addGap(pieces, sql.substring(at, token.start()));
      Kind kind =
          switch (token.kind()) {
            case WORD, QUOTED_NAME -> Kind.WORD;
            case STRING, UNTERMINATED -> Kind.STRING;
            case INTEGER, NUMBER -> Kind.NUMBER;
            case PARAMETER -> Kind.PARAMETER;
            case SYMBOL -> Kind.OTHER;
          };
      pieces.add(new SqlPiece(kind, token.in(sql)));
      at = token.end();
    }
    addGap(pieces, sql.substring(at));
    return pieces;
  }

  private static void addGap(List<SqlPiece> pieces, String gap) {
    if (!gap.isEmpty()) {
      pieces.add(new SqlPiece(gap.isBlank() ? Kind.OTHER : Kind.COMMENT, gap));
    }
  }
}
