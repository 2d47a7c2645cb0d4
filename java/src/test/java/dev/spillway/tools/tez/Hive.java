package dev.spillway.tools.tez;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.TezConfiguration;

/** Hive's queries, and an embedded HiveServer2 that runs them. */
public final class Hive {
  private static final String SALES_COLUMNS =
      "(order_id bigint, customer_id bigint, item_id int, store_id int, sale_date date, quantity"
          + " int, price decimal(9,2), status string, city string, session_id string, note string)";
  private static final String CUSTOMERS_COLUMNS =
      "(customer_id bigint, name string, email string, city string, segment string, born date)";
  private static final String TABS =
      " ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS '' ";
  private static final String TO_TEXT = "INSERT OVERWRITE DIRECTORY 'OUT'" + TABS;
  private static final String NEW_TABLE =
      "DROP TABLE IF EXISTS result; CREATE EXTERNAL TABLE result ";
  private static final String TO_ORC = NEW_TABLE + "STORED AS ORC LOCATION 'OUT' AS ";
  private static final String NO_MAP_JOIN = "SET hive.auto.convert.join=false; ";

  static final String LOAD =
      load("sales", SALES_COLUMNS, Tables.SALES)
          + load("customers", CUSTOMERS_COLUMNS, Tables.CUSTOMERS);

  static final List<Query> TIMED =
      Arrays.asList(
          new Query(
              "groupby",
              TO_ORC
                  + "SELECT customer_id, status, count(*) n, sum(quantity) q, sum(price) p,"
                  + " max(sale_date) d FROM sales GROUP BY customer_id, status",
              0,
              1),
          new Query(
              "join",
              NO_MAP_JOIN
                  + TO_TEXT
                  + "SELECT c.segment, c.city, s.status, count(*), sum(s.price * s.quantity) FROM"
                  + " sales s JOIN customers c ON s.customer_id = c.customer_id GROUP BY c.segment,"
                  + " c.city, s.status",
              0,
              1,
              2),
          new Query(
              "orderby",
              TO_TEXT
                  + "SELECT order_id, customer_id, sale_date, price, city, session_id FROM sales"
                  + " ORDER BY city, sale_date, price DESC",
              4,
              2,
              3),
          new Query(
              "window",
              TO_ORC
                  + "SELECT order_id, customer_id, city, price, rank() OVER w r, sum(quantity) OVER"
                  + " w running FROM sales WINDOW w AS (PARTITION BY customer_id ORDER BY"
                  + " sale_date)",
              1,
              4),
          new Query(
              "distinct",
              TO_TEXT
                  + "SELECT city, count(DISTINCT session_id), count(*) FROM sales GROUP BY city",
              0),
          new Query(
              "insert",
              NEW_TABLE
                  + SALES_COLUMNS
                  + " CLUSTERED BY (customer_id) SORTED BY (customer_id, sale_date) INTO 4 BUCKETS"
                  + " STORED AS ORC LOCATION 'OUT'; INSERT OVERWRITE TABLE result SELECT * FROM"
                  + " sales",
              1,
              4));

  /** Here one task merges several sorted inputs. */
  static final List<Query> UNTIMED =
      Arrays.asList(
          new Query(
              "union",
              TO_TEXT
                  + "SELECT customer_id, city, count(*) FROM (SELECT customer_id, city FROM sales"
                  + " UNION ALL SELECT customer_id, city FROM customers) u GROUP BY customer_id,"
                  + " city",
              0,
              1),
          new Query(
              "threeway",
              NO_MAP_JOIN
                  + TO_TEXT
                  + "SELECT s.customer_id, s.order_id, c.name, r.order_id FROM sales s LEFT JOIN"
                  + " customers c ON s.customer_id = c.customer_id LEFT JOIN (SELECT * FROM sales"
                  + " WHERE status = 'RETURNED') r ON s.customer_id = r.customer_id"));

  private Hive() {}

  private static String load(String table, String columns, String folder) {
    return String.format(
        "CREATE EXTERNAL TABLE %1$s_text %2$s %3$s LOCATION '%4$s'; CREATE TABLE %1$s STORED AS ORC"
            + " AS SELECT * FROM %1$s_text;",
        table, columns, TABS, folder);
  }

  /** The statements that give a session these settings. */
  static String set(Configuration settings) {
    StringBuilder statements = new StringBuilder();
    settings.forEach(setting -> statements.append("SET " + setting + ";\n"));
    return statements.toString();
  }

  /** Runs each script in a session of its own, with the settings added to hive-site.xml. */
  static void run(Gateway gateway, Configuration settings, List<String> scripts)
      throws IOException, InterruptedException {
    Configuration site = new Configuration(settings);
    site.set("hive.execution.engine", "tez");
    site.set("javax.jdo.option.ConnectionURL", "jdbc:derby:metastore;create=true");
    site.setBoolean("datanucleus.schema.autoCreateAll", true);
    site.setBoolean("hive.metastore.schema.verification", false);
    site.setBoolean("hive.query.results.cache.enabled", false);
    site.setBoolean("hive.server2.logging.operation.enabled", false);
    site.setInt("hive.tez.container.size", TezConfiguration.TEZ_TASK_RESOURCE_MEMORY_MB_DEFAULT);
    gateway.writeSite("hive-site.xml", site);
    gateway.run(Hive.class.getName(), scripts.toArray(new String[0]));
  }

  public static void main(String[] scripts) {
    try {
      for (String script : scripts) {
        try (Connection session = DriverManager.getConnection("jdbc:hive2://");
            Statement statement = session.createStatement()) {
          for (String sql : script.split(";\\s*")) {
            System.out.println(sql);
            statement.execute(sql);
          }
        }
      }
      System.exit(0);
    } catch (Exception | Error failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
