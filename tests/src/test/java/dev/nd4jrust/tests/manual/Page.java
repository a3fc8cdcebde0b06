package dev.nd4jrust.tests.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** The links, anchors and blocks of code of a Markdown file. */
final class Page extends AbstractVisitor {
    private static final Parser PARSER = Parser.builder().extensions(List.of(TablesExtension.create())).build();
    private static final TextContentRenderer PLAIN_TEXT = TextContentRenderer.builder().build();

    final List<String> links = new ArrayList<>();
    final List<String> anchors = new ArrayList<>();
    final List<FencedCodeBlock> blocks = new ArrayList<>();
    private final IdGenerator identifiers = IdGenerator.builder().build();

    private Page() {
    }

    static Page read(Path file) throws IOException {
        Page page = new Page();
        PARSER.parse(Files.readString(file)).accept(page);
        return page;
    }

    @Override
    public void visit(Link link) {
        links.add(link.getDestination());
    }

    @Override
    public void visit(Image image) {
        links.add(image.getDestination());
    }

    @Override
    public void visit(Heading heading) {
        // The renderer puts code in quotes, which the generator drops as GitHub drops backticks.
        anchors.add(identifiers.generateId(PLAIN_TEXT.render(heading)));
    }

    @Override
    public void visit(FencedCodeBlock block) {
        blocks.add(block);
    }
}
