package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Checks the file of a {@code -conf} option. Hadoop would log a stack trace for one that is not
 * XML, and take any other XML for a configuration without settings.
 */
final class ConfigurationFile {
  private ConfigurationFile() {}

  static void check(File file) throws WrongArgument {
    String fault;
    try {
      DocumentBuilder parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
      // The parser's own handler would print each error.
      parser.setErrorHandler(new DefaultHandler());
      parser.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
      String root = parser.parse(file).getDocumentElement().getTagName();
      if (root.equals("configuration")) {
        return;
      }
      fault = "it starts with <" + root + ">, not <configuration>";
    } catch (SAXParseException malformed) {
      fault = "it is not XML at line " + malformed.getLineNumber() + ": " + malformed.getMessage();
    } catch (IOException | SAXException | ParserConfigurationException unreadable) {
      fault = unreadable.getMessage();
    }
    throw new WrongArgument(file + " is not a Hadoop configuration: " + fault);
  }
}
