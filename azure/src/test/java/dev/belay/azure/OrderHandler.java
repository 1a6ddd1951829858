package dev.belay.azure;

import dev.belay.model.Message;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.TransactionalHandler;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A sample application handler, which the worker loads through {@code BELAY_HANDLER}. */
public final class OrderHandler implements TransactionalHandler {
  static final String CREATE_TABLE_SQL = "CREATE TABLE orders (id text PRIMARY KEY)";

  @Override
  public String handle(Message message, Connection connection) throws SQLException {
    String id = HmacRequestFactory.parseIdFromBody(message);
    if (id.equals("poison")) {
      throw new PermanentFailureException("there is no such order");
    }
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders VALUES (?)")) {
      insert.setString(1, id);
      insert.execute();
    }
    return "stored";
  }
}
