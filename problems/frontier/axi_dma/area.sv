// All storage is latches, and each field is kept only as long as the floor on speed requires: three
// sources, eight destinations and lengths, 17 words of data, and four statuses. The read channel
// writes into the next free latches, and data is aligned as it leaves. No address or data
// output has a register, so the price is a long path from the table to the write channels.
module axi_dma #(
  parameter int DATA_BYTES = 4
) (
  input  logic                    clk,
  input  logic                    rst,
  input  logic [31:0]             ring_base,
  input  logic [2:0]              ring_order,
  input  logic [7:0]              tail,
  output logic [7:0]              head,
  output logic                    m_axi_arvalid,
  input  logic                    m_axi_arready,
  output logic                    m_axi_arid,
  output logic [31:0]             m_axi_araddr,
  output logic [7:0]              m_axi_arlen,
  output logic [2:0]              m_axi_arsize,
  output logic [1:0]              m_axi_arburst,
  input  logic                    m_axi_rvalid,
  output logic                    m_axi_rready,
  input  logic                    m_axi_rid,
  input  logic [8*DATA_BYTES-1:0] m_axi_rdata,
  input  logic [1:0]              m_axi_rresp,
  input  logic                    m_axi_rlast,
  output logic                    m_axi_awvalid,
  input  logic                    m_axi_awready,
  output logic                    m_axi_awid,
  output logic [31:0]             m_axi_awaddr,
  output logic [7:0]              m_axi_awlen,
  output logic [2:0]              m_axi_awsize,
  output logic [1:0]              m_axi_awburst,
  output logic                    m_axi_wvalid,
  input  logic                    m_axi_wready,
  output logic [8*DATA_BYTES-1:0] m_axi_wdata,
  output logic [DATA_BYTES-1:0]   m_axi_wstrb,
  output logic                    m_axi_wlast,
  input  logic                    m_axi_bvalid,
  output logic                    m_axi_bready,
  input  logic                    m_axi_bid,
  input  logic [1:0]              m_axi_bresp
);
  localparam int BITS = 8 * DATA_BYTES;
  localparam int LOG  = $clog2(DATA_BYTES);

  assign m_axi_arsize  = 3'(LOG);
  assign m_axi_awsize  = 3'(LOG);
  assign m_axi_arburst = 2'b01;
  assign m_axi_awburst = 2'b01;

  localparam int SOURCES = DATA_BYTES == 4 ? 3 : 5;
  localparam int SLOT    = LOG + 1;  // the bits of an index into the table
  localparam int SLOTS   = 1 << SLOT;
  localparam int NOTE    = LOG;      // the bits of an index into the queue of statuses
  localparam int NOTES   = 1 << NOTE;
  localparam int WORDS   = 17;       // a burst, and the word that arrives during its first beat
  localparam int BEAT    = 4 - LOG;  // the bits that count a descriptor's beats

  // The number of descriptors that have passed each stage.
  logic [7:0]    asked_q;
  logic [SLOT:0] fetched_q, read_q, written_q, answered_q;
  logic [6:0]    reported_q;

  wire [6:0] ring_mask = ~(7'h7f << ring_order);
  wire       has_read  = read_q != fetched_q;
  wire       has_write = written_q != fetched_q;

  // ---------------------------------------------------------------- Arriving descriptors
  logic [BEAT-1:0]    part_q;
  logic [SOURCES-1:0] source_in_q, source_out_q;  // one-hot
  logic               part_failed_q;

  wire part_taken   = m_axi_rvalid && m_axi_rready && m_axi_rid;
  wire fetch_failed = part_failed_q || m_axi_rresp[1];
  wire fetching     = asked_q[SLOT:0] != fetched_q;
  wire part_clk, fetch_clk;

  axi_dma_gate part_gate (.clk, .enable(part_taken || rst), .gated(part_clk));
  axi_dma_gate fetch_gate (.clk, .enable((part_taken && m_axi_rlast) || rst), .gated(fetch_clk));

  always_ff @(posedge part_clk) begin
    part_q        <= rst ? '0 : part_q + 1'b1;
    part_failed_q <= fetch_failed && !m_axi_rlast && !rst;
  end

  always_ff @(posedge fetch_clk) begin
    fetched_q   <= rst ? '0 : fetched_q + 1'b1;
    source_in_q <= rst ? SOURCES'(1) : {source_in_q[SOURCES-2:0], source_in_q[SOURCES-1]};
  end

  // A field's latches are written in every cycle, until its beat has been taken.
  wire        at_source  = fetching && part_q == '0;
  wire        at_target  = fetching && part_q == BEAT'(4 / DATA_BYTES);
  wire        at_control = fetching && part_q == BEAT'(8 / DATA_BYTES);
  wire        at_end     = fetching && part_q == '1;
  wire [31:0] low_half   = m_axi_rdata[31:0];

  wire [SLOTS-1:0] fetch_slot = SLOTS'(1) << fetched_q[SLOT-1:0];
  wire [SLOTS-1:0] read_slot  = SLOTS'(1) << read_q[SLOT-1:0];
  wire [SLOTS-1:0] write_slot = SLOTS'(1) << written_q[SLOT-1:0];

  wire [31:0]    source, target;
  wire [15:0]    read_length, write_length;
  wire [LOG-1:0] from;
  wire           fence, fill, read_void, write_void;

  axi_dma_store #(.WIDTH(32), .DEPTH(SOURCES)) sources (
    .clk, .write(at_source ? source_in_q : '0), .in(low_half), .read(source_out_q), .out(source)
  );
  axi_dma_store #(.WIDTH(2), .DEPTH(SOURCES)) modes (
    .clk, .write(at_control ? source_in_q : '0), .in(low_half[17:16]), .read(source_out_q),
    .out({fill, fence})
  );
  axi_dma_store #(.WIDTH(LOG), .DEPTH(SLOTS)) offsets (
    .clk, .write(at_source ? fetch_slot : '0), .in(low_half[LOG-1:0]), .read(write_slot), .out(from)
  );
  axi_dma_store #(.WIDTH(32), .DEPTH(SLOTS)) targets (
    .clk, .write(at_target ? fetch_slot : '0), .in(m_axi_rdata[BITS-1 -: 32]), .read(write_slot),
    .out(target)
  );
  axi_dma_store #(.WIDTH(16), .DEPTH(SLOTS), .PORTS(2)) lengths (
    .clk, .write(at_control ? fetch_slot : '0), .in(low_half[15:0]), .read({read_slot, write_slot}),
    .out({read_length, write_length})
  );
  axi_dma_store #(.WIDTH(1), .DEPTH(SLOTS), .PORTS(2)) fetch_errors (
    .clk, .write(at_end ? fetch_slot : '0), .in(fetch_failed), .read({read_slot, write_slot}),
    .out({read_void, write_void})
  );

  // ---------------------------------------------------------------- Read requests
  // A FILL stays at the head of the sources until it has been written, since its byte is there.
  wire [31:0] read_address;
  wire [3:0]  read_len;
  wire        read_is_last, write_ends, ask_clk, read_clk;

  wire [SLOT:0] unread    = asked_q[SLOT:0] - read_q;
  wire          has_slot  = asked_q[SLOT:0] != (written_q ^ (SLOT + 1)'(SLOTS));
  wire          may_ask   = asked_q != tail && has_slot && unread != (SLOT + 1)'(SOURCES);
  wire          no_source = read_void || read_length == '0;
  wire          fills     = fill && read_q == written_q;
  wire          reads     = has_read && !no_source && !fill && (!fence || answered_q == read_q);
  wire          read_sent = reads && !m_axi_arid && m_axi_arready;
  wire          read_ends = (read_sent && read_is_last) || (has_read && no_source) || (fills && write_ends);

  axi_dma_bursts #(.LOG(LOG)) read_bursts (
    .clk, .rst, .start(source), .length(read_length), .next(read_sent), .address(read_address),
    .len(read_len), .is_last(read_is_last), .is_first(), .last_lane()
  );

  wire [27:0] fetch_address;
  axi_dma_add #(.WIDTH(28)) fetch_add (
    .a(ring_base[31:4]), .b(28'(asked_q[6:0] & ring_mask)), .carry(1'b0), .sum(fetch_address)
  );

  assign m_axi_arvalid = m_axi_arid || reads;
  assign m_axi_araddr  = m_axi_arid ? {fetch_address, 4'd0} : read_address;
  assign m_axi_arlen   = m_axi_arid ? 8'(16 / DATA_BYTES - 1) : {4'd0, read_len};

  axi_dma_gate ask_gate (.clk, .enable((m_axi_arid && m_axi_arready) || rst), .gated(ask_clk));
  axi_dma_gate read_gate (.clk, .enable(read_ends || rst), .gated(read_clk));

  always_ff @(posedge clk)
    m_axi_arid <= !rst && (m_axi_arid ? !m_axi_arready : may_ask && (!reads || m_axi_arready));

  always_ff @(posedge ask_clk) asked_q <= rst ? '0 : asked_q + 1'b1;

  always_ff @(posedge read_clk) begin
    read_q       <= rst ? '0 : read_q + 1'b1;
    source_out_q <= rst ? SOURCES'(1) : {source_out_q[SOURCES-2:0], source_out_q[SOURCES-1]};
  end

  // ---------------------------------------------------------------- The buffer of source words
  logic [4:0]      in_q, out_q, held_q;
  logic [BITS-1:8] previous_q;
  wire  [BITS-1:0] word;
  wire             word_failed, pop, push_clk, pop_clk;

  // Counts from 0 to 16.
  function automatic logic [4:0] after(input logic [4:0] index);
    after = index[4] ? 5'd0 : {1'b0, index[3:0]} + 5'd1;
  endfunction

  function automatic logic [WORDS-1:0] decoded(input logic [4:0] index);
    decoded = {index[4], 16'(!index[4]) << index[3:0]};
  endfunction

  wire push = m_axi_rvalid && m_axi_rready && !m_axi_rid;
  assign m_axi_rready = !(held_q[4] && held_q[0]);

  axi_dma_store #(.WIDTH(BITS + 1), .DEPTH(WORDS)) buffer (
    .clk, .write(m_axi_rready ? decoded(in_q) : '0), .in({m_axi_rresp[1], m_axi_rdata}),
    .read(decoded(out_q)), .out({word_failed, word})
  );
  axi_dma_gate push_gate (.clk, .enable(push || rst), .gated(push_clk));
  axi_dma_gate pop_gate (.clk, .enable(pop || rst), .gated(pop_clk));

  always_ff @(posedge clk) held_q <= rst ? '0 : held_q + {{4{pop && !push}}, pop != push};
  always_ff @(posedge push_clk) in_q <= rst ? '0 : after(in_q);

  always_ff @(posedge pop_clk) begin
    out_q      <= rst ? '0 : after(out_q);
    previous_q <= word[BITS-1:8];
  end

  // ---------------------------------------------------------------- Writes
  // A beat takes its lanes below `turn` from the previous source word. So a descriptor may have to
  // pop a word before its first beat, and its last beat may need no new word.
  logic [3:0]     beat_q;
  logic [15:0]    count_q;
  logic [NOTE:0]  sent_q, returned_q;  // data bursts
  logic           open_q, address_done_q, data_done_q, primed_q, failed_q;
  wire  [31:0]    write_address;
  wire  [3:0]     write_len;
  wire  [LOG-1:0] last_lane;
  wire            write_is_last, write_is_first;

  wire [LOG-1:0] to        = target[LOG-1:0];
  wire [LOG-1:0] turn      = to - from;
  wire           no_target = write_void || write_length == '0;
  wire           has_note  = written_q[NOTE:0] != (reported_q[NOTE:0] ^ (NOTE + 1)'(NOTES));
  wire           active    = has_write && has_note;
  wire           copies    = active && !no_target && !fills;
  wire           unprimed  = from > to && !primed_q;
  wire           primes    = copies && unprimed && held_q != '0;
  wire           spills    = write_is_last && last_lane < turn;
  wire           has_data  = {held_q, spills} > {1'b0, write_len, 1'b0};
  wire [NOTE:0]  sent_next = sent_q + 1'b1;
  wire           may_write = active && !no_target && sent_next != returned_q
                          && (fills || (has_data && !unprimed));

  wire offers     = m_axi_awid || open_q || may_write;
  wire finishes   = offers && (address_done_q || m_axi_awready)
                 && (data_done_q || (m_axi_wready && m_axi_wlast));
  wire write_sent = finishes && !m_axi_awid;
  wire at_last    = beat_q == write_len;
  wire beat_taken = m_axi_wvalid && m_axi_wready && !m_axi_awid;
  wire uses_word  = !no_target && !fills && !data_done_q && !(at_last && spills);
  wire failed     = failed_q || (uses_word && word_failed);

  assign pop        = primes || (beat_taken && uses_word);
  assign write_ends = (write_sent && write_is_last) || (active && no_target && written_q != read_q);

  axi_dma_bursts #(.LOG(LOG)) write_bursts (
    .clk, .rst, .start(target), .length(write_length), .next(write_sent), .address(write_address),
    .len(write_len), .is_last(write_is_last), .is_first(write_is_first), .last_lane
  );

  logic [DATA_BYTES-1:0] lanes;
  logic [LOG:0]          lane_count;

  always @* begin
    lane_count = '0;
    for (int i = 0; i < DATA_BYTES; i++) begin
      lanes[i] = !no_target && !(data_done_q && !m_axi_awid) && !(LOG'(i) < turn ? failed_q : failed)
              && !(write_is_first && beat_q == '0 && LOG'(i) < to)
              && !(write_is_last && at_last && LOG'(i) > last_lane);
      lane_count = lane_count + (LOG + 1)'(lanes[i]);
    end
  end

  wire [15:0] count;
  axi_dma_add #(.WIDTH(16)) count_add (.a(count_q), .b(16'(lane_count)), .carry(1'b0), .sum(count));

  wire            clears  = write_ends || rst;
  wire [BITS-1:0] aligned = BITS'({word, previous_q} >> {~turn, 3'd0});
  wire [BITS-1:0] data    = fills ? {DATA_BYTES{source[7:0]}} : aligned;
  wire [17:0]     note;
  wire [27:0]     report_address;
  wire            write_error, count_clk, sent_clk, write_clk, report_clk;

  axi_dma_add #(.WIDTH(28)) report_add (
    .a(ring_base[31:4]), .b(28'(reported_q & ring_mask)), .carry(1'b0), .sum(report_address)
  );

  wire [31:0] status = {1'b1, 12'd0, note[17], write_error, note[16:0]};

  assign m_axi_awvalid = offers && !address_done_q;
  assign m_axi_awaddr  = m_axi_awid ? {report_address, 4'(16 - DATA_BYTES)} : write_address;
  assign m_axi_awlen   = m_axi_awid ? 8'd0 : {4'd0, write_len};
  assign m_axi_wvalid  = offers && !data_done_q;
  assign m_axi_wlast   = m_axi_awid || at_last;
  assign m_axi_wdata   = m_axi_awid ? {(DATA_BYTES / 4){status}} : data;
  assign m_axi_wstrb   = m_axi_awid ? DATA_BYTES'(15) << (DATA_BYTES - 4) : lanes;

  axi_dma_gate count_gate (.clk, .enable(beat_taken || clears), .gated(count_clk));
  axi_dma_gate sent_gate (.clk, .enable(write_sent || rst), .gated(sent_clk));
  axi_dma_gate write_gate (.clk, .enable(clears), .gated(write_clk));
  axi_dma_gate report_gate (.clk, .enable((finishes && m_axi_awid) || rst), .gated(report_clk));

  wire stays = offers && !finishes && !rst;

  always_ff @(posedge clk) begin
    open_q         <= stays;
    address_done_q <= stays && (address_done_q || m_axi_awready);
    data_done_q    <= stays && (data_done_q || (m_axi_wready && m_axi_wlast));
    m_axi_awid     <= m_axi_awid ? stays : !stays && !rst && reported_q[NOTE:0] != answered_q[NOTE:0];
    primed_q       <= !clears && (primed_q || primes);
    failed_q       <= !clears && (failed_q || (pop && word_failed));
  end

  always_ff @(posedge count_clk) begin
    count_q <= clears ? '0 : count;
    beat_q  <= clears || at_last ? '0 : beat_q + 1'b1;
  end

  always_ff @(posedge sent_clk) sent_q <= rst ? '0 : sent_next;
  always_ff @(posedge write_clk) written_q <= rst ? '0 : written_q + 1'b1;
  always_ff @(posedge report_clk) reported_q <= rst ? '0 : reported_q + 1'b1;

  // ---------------------------------------------------------------- Write responses
  // Each written descriptor leaves a note of its status, and of how many bursts had then been sent.
  logic         burst_failed_q;
  wire [NOTE:0] due;
  wire          answer_clk, return_clk, head_clk;

  wire [NOTES-1:0] write_note  = NOTES'(has_note) << written_q[NOTE-1:0];
  wire [NOTES-1:0] answer_note = NOTES'(1) << answered_q[NOTE-1:0];
  wire [NOTES-1:0] report_note = NOTES'(1) << reported_q[NOTE-1:0];
  wire             awaits      = answered_q[NOTE:0] != written_q[NOTE:0];
  wire             answered    = awaits && returned_q == due;
  wire             returns     = m_axi_bvalid && m_axi_bready && !m_axi_bid;

  assign m_axi_bready = !answered;

  axi_dma_store #(.WIDTH(18), .DEPTH(NOTES)) notes (
    .clk, .write(write_note), .in({write_void, failed, count}), .read(report_note), .out(note)
  );
  axi_dma_store #(.WIDTH(NOTE + 1), .DEPTH(NOTES)) dues (
    .clk, .write(write_note), .in(no_target ? sent_q : sent_next), .read(answer_note), .out(due)
  );
  axi_dma_store #(.WIDTH(1), .DEPTH(NOTES)) write_errors (
    .clk, .write(awaits ? answer_note : '0), .in(burst_failed_q), .read(report_note), .out(write_error)
  );
  axi_dma_gate answer_gate (.clk, .enable(answered || rst), .gated(answer_clk));
  axi_dma_gate return_gate (.clk, .enable(returns || rst), .gated(return_clk));
  axi_dma_gate head_gate (
    .clk, .enable((m_axi_bvalid && m_axi_bready && m_axi_bid) || rst), .gated(head_clk)
  );

  always_ff @(posedge clk)
    burst_failed_q <= !rst && !answered && (burst_failed_q || (returns && m_axi_bresp[1]));

  always_ff @(posedge answer_clk) answered_q <= rst ? '0 : answered_q + 1'b1;
  always_ff @(posedge return_clk) returned_q <= rst ? '0 : returned_q + 1'b1;
  always_ff @(posedge head_clk) head <= rst ? '0 : head + 1'b1;
endmodule

// Cuts a range of bytes into bursts. Each burst starts one block of 16 words after the one before:
// at the same word of its block as the first did or, once a page has been crossed, at word 0.
module axi_dma_bursts #(
  parameter int LOG = 2
) (
  input  logic           clk,
  input  logic           rst,
  input  logic [31:0]    start,
  input  logic [15:0]    length,
  input  logic           next,
  output logic [31:0]    address,
  output logic [3:0]     len,
  output logic           is_first,
  output logic           is_last,
  output logic [LOG-1:0] last_lane
);
  localparam int LOW  = LOG + 4;
  localparam int HIGH = 17 - LOW;

  logic [HIGH-1:0] block_q;
  logic            crossed_q;
  wire  [31:LOW]   block;
  wire  [HIGH-1:0] beyond;  // the range ends this many blocks after the next one, which may be -1
  wire  [LOW:0]    stop, span;
  wire             next_clk;

  wire [3:0] first_word = crossed_q ? 4'd0 : start[LOW-1:LOG];
  wire       page_ends  = &block[11:LOW];

  axi_dma_add #(.WIDTH(32 - LOW)) block_add (
    .a(start[31:LOW]), .b((32 - LOW)'(block_q)), .carry(1'b0), .sum(block)
  );
  axi_dma_add #(.WIDTH(LOW + 1)) stop_add (
    .a({1'b0, start[LOW-1:0]}), .b({1'b0, length[LOW-1:0]}), .carry(1'b0), .sum(stop)
  );
  axi_dma_add #(.WIDTH(HIGH)) beyond_add (
    .a({1'b0, length[15:LOW]}), .b(~block_q), .carry(stop[LOW]), .sum(beyond)
  );
  axi_dma_add #(.WIDTH(LOW + 1)) span_add (
    .a({1'b0, stop[LOW-1:0]}), .b(~{1'b0, first_word, LOG'(0)}), .carry(1'b0), .sum(span)
  );

  assign address   = {block, first_word, LOG'(0)};
  assign is_first  = block_q == '0;
  assign is_last   = beyond[HIGH-1] || (beyond == '0 && (page_ends ? stop[LOW-1:0] == '0 : span[LOW]));
  assign len       = is_last ? span[LOW-1:LOG] : page_ends ? ~first_word : 4'd15;
  assign last_lane = span[LOG-1:0];

  axi_dma_gate next_gate (.clk, .enable(next || rst), .gated(next_clk));

  always_ff @(posedge next_clk) begin
    block_q   <= rst || is_last ? '0 : block_q + 1'b1;
    crossed_q <= !rst && !is_last && (crossed_q || page_ends);
  end
endmodule

// Rows of latches with one-hot selects. They share one master latch, and so behave as flops.
module axi_dma_store #(
  parameter int WIDTH = 1,
  parameter int DEPTH = 2,
  parameter int PORTS = 1
) (
  input  logic                   clk,
  input  logic [DEPTH-1:0]       write,
  input  logic [WIDTH-1:0]       in,
  input  logic [PORTS*DEPTH-1:0] read,
  output logic [PORTS*WIDTH-1:0] out
);
  logic [WIDTH-1:0] in_l;

  always_latch if (!clk) in_l <= in;

  for (genvar i = 0; i < DEPTH; i++) begin : rows
    logic [WIDTH-1:0] row;
    wire              open;

    axi_dma_gate row_gate (.clk, .enable(write[i]), .gated(open));
    always_latch if (open) row = in_l;

    for (genvar p = 0; p < PORTS; p++) begin : ports
      wire [WIDTH-1:0] own = read[p*DEPTH+i] ? row : '0;
      wire [WIDTH-1:0] so_far;

      if (i == 0) assign so_far = own;
      else assign so_far = own | rows[i-1].ports[p].so_far;
      if (i == DEPTH - 1) assign out[p*WIDTH +: WIDTH] = so_far;
    end
  end
endmodule

// A ripple-carry adder, which is smaller than what `+` becomes.
module axi_dma_add #(
  parameter int WIDTH = 2
) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry,
  output logic [WIDTH-1:0] sum
);
  function automatic logic [WIDTH-1:0] added(input logic [WIDTH-1:0] x, y, input logic c);
    for (int i = 0; i < WIDTH; i++) begin
      added[i] = x[i] ^ y[i] ^ c;
      c        = (x[i] & y[i]) | (c & (x[i] | y[i]));
    end
  endfunction

  assign sum = added(a, b, carry);
endmodule

module axi_dma_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
