// Packets are linked lists of words. Each word has a toggle on either side, and is free while the two
// agree, so a whole packet is freed at once through synchronisers of one bit each. Each class
// prefetches into a queue of its own, which lets the reader change class without a gap.
module packet_buffer #(
  parameter int IN_BYTES       = 4,
  parameter int OUT_BYTES      = 4,
  parameter int WORD_BYTES     = 4,
  parameter int WORDS          = 16,
  parameter int DROP_WHEN_FULL = 0
) (
  input  logic                     wclk,
  input  logic                     wrst,
  input  logic                     s_valid,
  output logic                     s_ready,
  input  logic [8*IN_BYTES-1:0]    s_data,
  input  logic [3:0]               s_count,
  input  logic                     s_last,
  input  logic                     s_urgent,
  input  logic                     s_bad,
  output logic                     fate_valid,
  output logic [1:0]               fate,
  output logic                     ram_we,
  output logic [$clog2(WORDS)-1:0] ram_waddr,
  output logic [8*WORD_BYTES-1:0]  ram_wdata,
  input  logic                     rclk,
  input  logic                     rrst,
  output logic                     m_valid,
  input  logic                     m_ready,
  output logic [8*OUT_BYTES-1:0]   m_data,
  output logic [3:0]               m_count,
  output logic                     m_last,
  output logic                     m_urgent,
  output logic [15:0]              m_length,
  output logic                     m_error,
  input  logic                     m_retry,
  output logic                     ram_re,
  output logic [$clog2(WORDS)-1:0] ram_raddr,
  input  logic [8*WORD_BYTES-1:0]  ram_rdata,
  input  logic                     ram_rerror
);
  localparam int ADDR = $clog2(WORDS);
  localparam int LANE = $clog2(WORD_BYTES);
  localparam int SIZE = ADDR + LANE + 1;  // the bits of a length
  localparam int BITS = 8 * WORD_BYTES;

  // ---------------------------------------------------------------- Free words
  logic [WORDS-1:0] stored_q;  // toggles as a word is stored
  logic [WORDS-1:0] freed_q;   // toggles as a word is freed, on the read side
  logic [WORDS-1:0] freed_seen;
  logic [WORDS-1:0] own_q;     // the words of the packet being written

  packet_buffer_synchroniser #(.WIDTH(WORDS)) freed_crossing (
    .clk(wclk), .rst(wrst), .d(freed_q), .q(freed_seen)
  );

  wire [WORDS-1:0] free   = ~((stored_q ^ freed_seen) | own_q);
  wire [WORDS-1:0] lowest = free & -free;

  function automatic logic [ADDR-1:0] index_of(input logic [WORDS-1:0] one_hot);
    index_of = '0;
    for (int i = 0; i < WORDS; i++) if (one_hot[i]) index_of = index_of | ADDR'(i);
  endfunction

  wire [ADDR-1:0] new_word = index_of(lowest);

  // ---------------------------------------------------------------- Writing
  logic [ADDR-1:0] links [WORDS];
  logic [SIZE-1:0] bytes_q;  // stops at the capacity
  logic [ADDR-1:0] first_word_q;
  logic            urgent_q, no_room_q;

  wire [LANE-1:0] in_lane   = bytes_q[LANE-1:0];
  wire            is_first  = bytes_q == '0;
  wire            too_long  = bytes_q[SIZE-1];
  wire            opens     = in_lane == '0;
  wire            blocked   = opens && free == '0;
  wire            takes     = s_valid && s_ready;
  wire            no_room   = no_room_q || blocked;
  wire            keeps     = takes && !no_room;
  wire [SIZE-1:0] bytes     = bytes_q + SIZE'(s_count);
  wire [1:0]      outcome   = s_bad ? 2'd1 : too_long ? 2'd2 : no_room ? 2'd3 : 2'd0;
  wire            stores    = takes && s_last && outcome == 2'd0;
  wire            is_urgent = is_first ? s_urgent : urgent_q;
  wire [ADDR-1:0] first_word = is_first ? new_word : first_word_q;
  wire [WORDS-1:0] own       = opens ? own_q | lowest : own_q;

  assign s_ready = DROP_WHEN_FULL != 0 || too_long || !blocked;

  always_ff @(posedge wclk) begin
    ram_we     <= keeps && (s_last || bytes[LANE-1:0] == '0);
    fate_valid <= takes && s_last;
    if (keeps) begin
      ram_wdata[{in_lane, 3'd0} +: 8*IN_BYTES] <= s_data;
      own_q <= own;
      if (opens) ram_waddr <= new_word;
      if (opens && !is_first) links[ram_waddr] <= new_word;
    end
    if (takes) begin
      fate         <= outcome;
      urgent_q     <= is_urgent;
      first_word_q <= first_word;
      no_room_q    <= no_room;
      if (!too_long) bytes_q <= bytes;
    end
    if (stores) stored_q <= stored_q ^ own;
    if (wrst || (takes && s_last)) begin
      bytes_q   <= '0;
      own_q     <= '0;
      no_room_q <= 1'b0;
    end
    if (wrst) begin
      ram_we     <= 1'b0;
      fate_valid <= 1'b0;
      stored_q   <= '0;
    end
  end

  // ---------------------------------------------------------------- The two classes
  // Index 1 is urgent. It has the RAM whenever it wants it.
  wire [1:0]        wants, waiting, has_word, errors;
  wire [2*ADDR-1:0] wanted, places;
  wire [2*SIZE-1:0] lengths;
  wire [2*BITS-1:0] words;
  wire [1:0]        granted = {wants[1], wants[0] && !wants[1]};
  logic             retries, finishes, word_done;

  assign ram_re    = wants != 2'b00;
  assign ram_raddr = wants[1] ? wanted[ADDR +: ADDR] : wanted[0 +: ADDR];

  wire [ADDR-1:0] link = links[ram_raddr];

  for (genvar c = 0; c < 2; c++) begin : classes
    wire chosen = m_urgent == 1'(c);

    packet_buffer_class #(.ADDR(ADDR), .LANE(LANE)) queue (
      .wclk, .wrst, .store(stores && is_urgent == 1'(c)), .first_word, .bytes,
      .rclk, .rrst, .waiting(waiting[c]), .length(lengths[c*SIZE +: SIZE]),
      .wants(wants[c]), .wanted(wanted[c*ADDR +: ADDR]), .granted(granted[c]), .link,
      .ram_rdata, .ram_rerror,
      .has_word(has_word[c]), .word(words[c*BITS +: BITS]), .error(errors[c]),
      .place(places[c*ADDR +: ADDR]),
      .pop(chosen && word_done), .finish(chosen && finishes), .rewind(chosen && retries)
    );
  end

  // ---------------------------------------------------------------- Reading
  logic             locked_q;  // a packet has been offered, and is not finished
  logic             locked_urgent_q;
  logic [SIZE-1:0]  sent_q;
  logic [WORDS-1:0] visited_q;

  assign m_urgent = locked_q ? locked_urgent_q : waiting[1];

  wire [SIZE-1:0]  length   = m_urgent ? lengths[SIZE +: SIZE] : lengths[0 +: SIZE];
  wire [BITS-1:0]  word     = m_urgent ? words[BITS +: BITS] : words[0 +: BITS];
  wire [ADDR-1:0]  place    = m_urgent ? places[ADDR +: ADDR] : places[0 +: ADDR];
  wire [SIZE-1:0]  left     = length - sent_q;
  wire [SIZE-1:0]  sent     = sent_q + SIZE'(OUT_BYTES);
  wire [LANE-1:0]  out_lane = sent_q[LANE-1:0];
  wire [WORDS-1:0] visited  = visited_q | (WORDS'(1) << place);
  wire             gives    = m_valid && m_ready;

  assign m_valid  = has_word[m_urgent];
  assign m_error  = errors[m_urgent];
  assign m_data   = word[{out_lane, 3'd0} +: 8*OUT_BYTES];
  assign m_last   = left <= SIZE'(OUT_BYTES);
  assign m_count  = m_last ? 4'(left) : 4'(OUT_BYTES);
  assign m_length = 16'(length);

  assign retries   = gives && m_retry;
  assign finishes  = gives && m_last && !m_retry;
  assign word_done = gives && (m_last || sent[LANE-1:0] == '0);

  always_ff @(posedge rclk) begin
    locked_urgent_q <= m_urgent;
    if (m_valid) locked_q <= 1'b1;
    if (gives) begin
      sent_q    <= m_last || m_retry ? '0 : sent;
      visited_q <= visited;
    end
    if (finishes) freed_q <= freed_q ^ visited;
    if (rrst || finishes) begin
      locked_q  <= 1'b0;
      visited_q <= '0;
    end
    if (rrst) begin
      sent_q  <= '0;
      freed_q <= '0;
    end
  end
endmodule

// One class: its packets' first words and lengths, and up to four words that were read ahead.
// The list can't overflow, since each packet in it holds a word.
module packet_buffer_class #(
  parameter int ADDR = 4,
  parameter int LANE = 2
) (
  input  logic                 wclk,
  input  logic                 wrst,
  input  logic                 store,
  input  logic [ADDR-1:0]      first_word,
  input  logic [ADDR+LANE:0]   bytes,
  input  logic                 rclk,
  input  logic                 rrst,
  output logic                 waiting,  // the oldest unfinished packet
  output logic [ADDR+LANE:0]   length,
  output logic                 wants,    // the next read
  output logic [ADDR-1:0]      wanted,
  input  logic                 granted,
  input  logic [ADDR-1:0]      link,
  input  logic [(8<<LANE)-1:0] ram_rdata,
  input  logic                 ram_rerror,
  output logic                 has_word, // the oldest word that was read
  output logic [(8<<LANE)-1:0] word,
  output logic                 error,
  output logic [ADDR-1:0]      place,
  input  logic                 pop,
  input  logic                 finish,
  input  logic                 rewind
);
  localparam int SIZE = ADDR + LANE + 1;

  function automatic logic [ADDR:0] gray(input logic [ADDR:0] number);
    gray = number ^ (number >> 1);
  endfunction

  // ---------------------------------------------------------------- Write side
  logic [ADDR-1:0] first_words [1 << ADDR];
  logic [SIZE-1:0] lengths     [1 << ADDR];
  logic [ADDR:0]   stored_q, stored_gray_q, stored_seen;

  always_ff @(posedge wclk) begin
    if (store) begin
      first_words[stored_q[ADDR-1:0]] <= first_word;
      lengths[stored_q[ADDR-1:0]]     <= bytes;
      stored_q                        <= stored_q + 1'b1;
    end
    // One cycle behind, as the write of the packet's last word is.
    stored_gray_q <= gray(stored_q);
    if (wrst) begin
      stored_q      <= '0;
      stored_gray_q <= '0;
    end
  end

  packet_buffer_synchroniser #(.WIDTH(ADDR + 1)) stored_crossing (
    .clk(rclk), .rst(rrst), .d(stored_gray_q), .q(stored_seen)
  );

  // ---------------------------------------------------------------- Reading ahead
  logic [ADDR:0]   fetched_q, finished_q;  // packets
  logic [ADDR-1:0] words_fetched_q, link_q;
  logic [2:0]      asked_q, arrived_q, popped_q;
  logic [1:0]      flying_q;

  logic [ADDR-1:0]  places   [4];
  logic [8<<LANE:0] contents [4];

  wire [2:0]      ahead     = asked_q - popped_q;
  wire [SIZE-1:0] last_byte = lengths[fetched_q[ADDR-1:0]] - 1'b1;
  wire            is_last   = words_fetched_q == last_byte[LANE +: ADDR];

  assign wants  = gray(fetched_q) != stored_seen && !ahead[2];
  assign wanted = words_fetched_q == '0 ? first_words[fetched_q[ADDR-1:0]] : link_q;

  assign waiting       = gray(finished_q) != stored_seen;
  assign length        = lengths[finished_q[ADDR-1:0]];
  assign has_word      = arrived_q != popped_q;
  assign place         = places[popped_q[1:0]];
  assign {error, word} = contents[popped_q[1:0]];

  always_ff @(posedge rclk) begin
    flying_q <= {flying_q[0], granted};
    if (granted) begin
      places[asked_q[1:0]] <= wanted;
      asked_q              <= asked_q + 3'd1;
      link_q               <= link;
      words_fetched_q      <= is_last ? '0 : words_fetched_q + 1'b1;
      if (is_last) fetched_q <= fetched_q + 1'b1;
    end
    if (flying_q[1]) begin
      contents[arrived_q[1:0]] <= {ram_rerror, ram_rdata};
      arrived_q                <= arrived_q + 3'd1;
    end
    if (pop) popped_q <= popped_q + 3'd1;
    if (finish) finished_q <= finished_q + 1'b1;
    if (rrst || rewind) begin
      fetched_q       <= rrst ? '0 : finished_q;
      words_fetched_q <= '0;
      flying_q        <= 2'b00;
      asked_q         <= 3'd0;
      arrived_q       <= 3'd0;
      popped_q        <= 3'd0;
    end
    if (rrst) finished_q <= '0;
  end
endmodule

// Two flops for each bit. The bits must be independent of each other, or a Gray code.
module packet_buffer_synchroniser #(
  parameter int WIDTH = 1
) (
  input  logic             clk,
  input  logic             rst,
  input  logic [WIDTH-1:0] d,
  output logic [WIDTH-1:0] q
);
  logic [WIDTH-1:0] unsettled_q;

  always_ff @(posedge clk) begin
    unsettled_q <= d;
    q           <= unsettled_q;
    if (rst) begin
      unsettled_q <= '0;
      q           <= '0;
    end
  end
endmodule
