package dev.nd4jrust.tests.profile;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Reads flame graphs with a strict XML parser. */
public final class FlameGraphs {
    private FlameGraphs() {
    }

    /** The text of each element with this tag. A box's {@code title} is its frame, bytes and share. */
    public static List<String> texts(Path svg, String tag) throws IOException {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            NodeList nodes = factory.newDocumentBuilder().parse(svg.toFile()).getElementsByTagName(tag);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(index -> nodes.item(index).getTextContent())
                    .collect(Collectors.toList());
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException(e);
        }
    }
}
