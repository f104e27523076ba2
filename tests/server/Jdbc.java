// Drives the server through pgJDBC and prints what it reads. test_clients.py checks the lines.

import java.math.BigDecimal;
import java.sql.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class Jdbc {
    static void show(String label, ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            List<String> cells = new ArrayList<>();
            for (String column : columns) {
                Object value = rows.getObject(column);
                cells.add(value instanceof Array list ? Arrays.toString((Object[]) list.getArray()) : "" + value);
            }
            lines.add(String.join(" ", cells));
        }
        lines.sort(label.equals("indexes") ? null : (a, b) -> 0);
        System.out.println(label + ": " + String.join("; ", lines));
    }

    public static void main(String[] args) throws SQLException {
        String url = "jdbc:postgresql://127.0.0.1:" + args[0] + "/footsql?user=ann&password=" + args[1];
        try (Connection connection = DriverManager.getConnection(url)) {
            DatabaseMetaData meta = connection.getMetaData();
            show("catalogs", meta.getCatalogs(), "TABLE_CAT");
            show("schemas", meta.getSchemas(null, "pub%"), "TABLE_SCHEM");
            show("tables", meta.getTables(null, "public", "clubs", null), "TABLE_NAME", "TABLE_TYPE", "REMARKS");
            show("views", meta.getTables(null, null, "model\\_coef%", new String[] {"VIEW"}), "TABLE_NAME", "TABLE_TYPE");
            show("columns", meta.getColumns(null, "public", "clubs", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "REMARKS");
            show("primary", meta.getPrimaryKeys(null, "public", "squads"), "COLUMN_NAME", "KEY_SEQ");
            show("foreign", meta.getImportedKeys(null, "public", "squads"), "PKTABLE_NAME", "PKCOLUMN_NAME", "FKCOLUMN_NAME");
            show("indexes", meta.getIndexInfo(null, "public", "squads", false, true), "INDEX_NAME", "COLUMN_NAME");
            System.out.println("types: " + (meta.getTypeInfo().next() && meta.getSQLKeywords().contains("abort")));
            show("zone", connection.createStatement().executeQuery(
                "SELECT current_setting('TimeZone') AS zone, TIMESTAMPTZ '2021-07-01 12:00:00+00'::text AS noon"), "zone", "noon");

            // From the fifth run the driver names the statement and asks for binary values.
            PreparedStatement prepared = connection.prepareStatement(
                "SELECT match_date, away_team, home_odds, budget, match_date + INTERVAL 15 HOUR AS kick_off, "
                + "[home_goals, away_goals] AS score FROM matches, clubs "
                + "WHERE match_date = ? AND home_team = ? AND budget > ? AND kick_off = ? AND home_goals = ANY(?)");
            for (int run = 0; run < 7; run++) {
                prepared.setDate(1, Date.valueOf("2021-08-21"));
                prepared.setString(2, "Bexley");
                prepared.setBigDecimal(3, new BigDecimal("0.051"));
                prepared.setTimestamp(4, Timestamp.valueOf("2021-08-21 15:00:00"));
                prepared.setArray(5, connection.createArrayOf("int4", new Integer[] {1, 2}));
                show("prepared", prepared.executeQuery(), "match_date", "away_team", "home_odds", "budget", "kick_off", "score");
            }
            PreparedStatement unrun = connection.prepareStatement("SELECT home_goals FROM matches WHERE match_id = ?");
            ResultSetMetaData columns = unrun.getMetaData();
            System.out.println("metadata: " + columns.getColumnName(1) + " " + columns.getColumnTypeName(1) + " "
                + unrun.getParameterMetaData().getParameterCount() + " " + unrun.getParameterMetaData().getParameterTypeName(1));

            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.setFetchSize(7000);
            long total = 0;
            for (ResultSet rows = statement.executeQuery("SELECT * FROM range(100000)"); rows.next(); ) {
                total += rows.getLong(1);
            }
            System.out.println("fetched: " + total);

            statement.execute("CREATE TABLE from_java (n INT)");
            PreparedStatement insert = connection.prepareStatement("INSERT INTO from_java VALUES (?)");
            for (int n = 0; n < 3; n++) {
                insert.setInt(1, n);
                insert.addBatch();
            }
            System.out.println("batch: " + Arrays.stream(insert.executeBatch()).sum());
            try {
                statement.execute("SELECT * FROM nowhere");
            } catch (SQLException error) {
                System.out.println("error: " + error.getSQLState());
            }
            connection.rollback();
        }
    }
}
