// The CRC is a long division. Masking its quotient leaves the FCS in the right lanes, with no shifter,
// and a good frame's quotient ends in a constant. The receive buffer keeps one word at the output, and
// rereads the next whenever the RAM is free. Most storage is latches. The price is long chains of XORs.
module ethernet_mac (
  input  logic [47:0]  address,
  input  logic [10:0]  max_length,

  input  logic         tx_clk,
  input  logic         tx_rst,
  input  logic         s_tvalid,
  output logic         s_tready,
  input  logic [63:0]  s_tdata,
  input  logic [7:0]   s_tkeep,
  input  logic         s_tlast,
  input  logic         s_error,
  input  logic         s_tag,
  input  logic [15:0]  s_tci,
  input  logic         pause_valid,
  output logic         pause_ready,
  input  logic [15:0]  pause_quanta,
  output logic         paused,
  output logic [63:0]  xgmii_txd,
  output logic [7:0]   xgmii_txc,

  input  logic         rx_clk,
  input  logic         rx_rst,
  input  logic [63:0]  xgmii_rxd,
  input  logic [7:0]   xgmii_rxc,
  output logic         m_tvalid,
  input  logic         m_tready,
  output logic [63:0]  m_tdata,
  output logic [7:0]   m_tkeep,
  output logic         m_tlast,
  output logic [2:0]   m_status,
  output logic         m_tagged,
  output logic [15:0]  m_tci,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  // In the order of the line, with the first byte lowest.
  wire [47:0] station = {address[7:0], address[15:8], address[23:16],
                         address[31:24], address[39:32], address[47:40]};

  logic        pause_toggle, pausing, data_on_line;
  logic [15:0] quanta;
  logic        push, crowded;
  logic [69:0] received, offered;
  logic [16:0] tag;

  ethernet_mac_transmitter transmitter (
    .clk(tx_clk), .rst(tx_rst), .station, .pausing, .data_on_line,
    .s_tvalid, .s_tready, .s_tdata, .s_tkeep, .s_tlast, .s_error, .s_tag, .s_tci,
    .pause_valid, .pause_ready, .pause_quanta, .txd(xgmii_txd), .txc(xgmii_txc)
  );

  ethernet_mac_pause_timer timer (
    .clk(tx_clk), .rst(tx_rst), .pause_toggle, .quanta, .data_on_line, .pausing, .paused
  );

  ethernet_mac_receiver receiver (
    .clk(rx_clk), .rst(rx_rst), .station, .max_length, .rxd(xgmii_rxd), .rxc(xgmii_rxc),
    .crowded, .push, .beat(received), .tag, .pause_toggle, .quanta
  );

  ethernet_mac_buffer buffer (
    .clk(rx_clk), .rst(rx_rst), .push, .in(received), .in_tag(tag), .crowded,
    .valid(m_tvalid), .ready(m_tready), .out(offered), .out_tag({m_tagged, m_tci}),
    .ram_en, .ram_we, .ram_addr, .ram_wdata, .ram_rdata
  );

  // A beat is its status, its last lane and its data. Status 6 or 7 means that more beats follow.
  assign m_status = offered[69:67];
  assign m_tlast  = offered[69:68] != 2'b11;
  assign m_tkeep  = 8'hff >> ~offered[66:64];
  assign m_tdata  = offered[63:0];
endmodule

// Follows `d` in the second half of an enabled cycle. `enable` must come from flops.
module ethernet_mac_latch #(parameter int BITS = 1) (
  input  logic            clk,
  input  logic            enable,
  input  logic [BITS-1:0] d,
  output logic [BITS-1:0] q
);
  wire closed = clk || !enable;

  always_latch if (!closed) q = d;
endmodule

module ethernet_mac_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// Divides a word by the CRC's polynomial. In the lanes outside `keep`, the quotient is `fill` instead.
// Each quotient bit is added to 14 later bits, which takes 9 XORs with two shared partial sums.
// The nearest taps are added last, since they are on the critical path.
module ethernet_mac_divider (
  input  logic [31:0] crc,
  input  logic [63:0] data,
  input  logic [7:0]  keep,
  input  logic [63:0] fill,
  output logic [95:0] sums   // the quotient, and then the remainder
);
  function automatic logic [95:0] divide(input logic [63:0] dividend, input logic [11:0] kept,
                                         input logic [95:0] filling);
    logic [31:0] single, pair, quad;  // the last 32 of each, with the newest highest
    logic [95:0] rest;
    logic [3:0]  sum;
    {single, pair, quad} = '0;
    rest = {32'd0, dividend};
    for (int at = 0; at < 96; at += 4) begin
      sum = rest[at +: 4] ^ single[3:0] ^ quad[8:5] ^ (quad[14:11] ^ single[15:12])
          ^ single[19:16] ^ pair[26:23] ^ single[29:26];
      rest[at +: 4] = sum;
      single = {kept[at / 8] ? sum : filling[at +: 4], single[31:4]};
      pair   = {single[31:28] ^ single[30:27], pair[31:4]};
      quad   = {pair[31:28] ^ pair[28:25], quad[31:4]};
    end
    divide = rest;
  endfunction

  assign sums = divide(data ^ {32'd0, crc}, {4'd0, keep}, {32'd0, fill});
endmodule

// Words are built in their place on the line. A start in lane 4 and a tag each delay the bytes by half
// a word. Both together make a whole word, for which the stream waits, so one carry serves both.
module ethernet_mac_transmitter (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic        pausing,       // `paused` will be high in the next cycle
  output logic        data_on_line,  // `txd` has part of a data frame
  input  logic        s_tvalid,
  output logic        s_tready,
  input  logic [63:0] s_tdata,
  input  logic [7:0]  s_tkeep,
  input  logic        s_tlast,
  input  logic        s_error,
  input  logic        s_tag,
  input  logic [15:0] s_tci,
  input  logic        pause_valid,
  output logic        pause_ready,
  input  logic [15:0] pause_quanta,
  output logic [63:0] txd,
  output logic [7:0]  txc
);
  localparam logic [63:0] PREAMBLE  = 64'hd5555555555555fb;
  localparam logic [31:0] LANE4_CRC = 32'h4773a037;  // the preamble's second half turns it into all ones

  // ---------------------------------------------------------------- Starting a frame
  logic       sending_q;   // from the word after /S/ to the one with /T/
  logic       taking_q;    // more beats of the frame are to come
  logic       dropping_q;  // the rest of a frame, after an underrun
  logic       lane4_q, is_pause_q, tag_q, error_q;
  logic [1:0] wait_q;      // half words from this word's lane 0 to the first legal start
  logic [1:0] deficit_q;   // what the deficit will be, if a frame starts just there
  logic [3:0] word_q;      // counts the frame's words, and stays at 8 after them and between frames

  wire may_start = !sending_q && !wait_q[1];
  wire starts    = may_start && (pause_valid || s_tvalid && !dropping_q && !pausing);
  wire start0    = starts && !wait_q[0];
  wire start4    = starts && wait_q[0];

  // ---------------------------------------------------------------- Tag and padding
  logic        tci_clk;
  logic [15:0] tci_q;
  logic [31:0] carry_q;
  logic [3:0]  carry_keep_q;
  logic [63:0] kept;

  ethernet_mac_clock_gate tci_gate (.clk, .enable(!sending_q), .gated(tci_clk));

  always_ff @(posedge tci_clk) tci_q <= s_tci;

  wire word0    = word_q == 4'd0;
  wire word1    = word_q == 4'd1;
  wire word2    = word_q == 4'd2;
  wire tag_high = tag_q && !lane4_q && word1;
  wire tag_low  = tag_q && lane4_q && word2;
  wire shifted  = lane4_q != (tag_q && !word0 && !word1);
  wire takes    = taking_q && !tag_low;
  wire underrun = takes && !s_tvalid;
  wire error    = takes ? !s_tvalid || s_error : error_q;

  wire [7:0] keep = takes && s_tvalid ? s_tkeep : 8'd0;

  for (genvar lane = 0; lane < 8; lane++) begin : mask
    assign kept[8*lane +: 8] = s_tdata[8*lane +: 8] & {8{keep[lane]}};
  end

  wire [31:0] tag  = {tci_q[7:0], tci_q[15:8], 16'h0081};
  wire [63:0] beat = kept
                   | {64{is_pause_q && word0}} & {station[15:0], 48'h010000c28001}
                   | {64{is_pause_q && word1}} & {32'h01000888, station[47:16]}
                   | {64{pause_ready}} & {48'd0, pause_quanta[7:0], pause_quanta[15:8]};

  // `beat` is zero with `tag_low`. The carry is zero between frames.
  wire [31:0] low  = (shifted ? carry_q : beat[31:0]) | {32{tag_low}} & tag
                   | {32{lane4_q && word0}} & PREAMBLE[63:32];
  wire [31:0] high = {32{shifted}} & beat[31:0] | {32{!shifted && !tag_high}} & beat[63:32]
                   | {32{tag_high}} & tag | {32{tag_low}} & carry_q;
  wire [63:0] body = {high, low};

  wire [7:0] padding = {{4{!word_q[3] && (lane4_q || word_q[2:0] != 3'd7)}}, {4{!word_q[3]}}};
  wire [7:0] filled  = padding | (shifted ? {keep[3:0], carry_keep_q} : keep);

  assign s_tready    = takes || dropping_q;
  assign pause_ready = is_pause_q && word2;

  // ---------------------------------------------------------------- FCS and /T/
  logic [31:0] crc_q;
  logic [95:0] sums;
  logic [4:0]  filled_q;  // of the last word's upper lanes
  logic [63:0] word;
  logic [7:0]  word_c;

  ethernet_mac_divider fcs (.crc(crc_q), .data(body), .keep(filled), .fill(64'd0), .sums);

  wire [12:0] history   = {filled, filled_q};
  wire [7:0]  in_fcs    = history[8:1] & ~filled;
  wire [7:0]  terminate = history[7:0] & ~history[8:1];
  wire [7:0]  opening   = {{4{start0 || start4}}, {4{start0}}};
  wire [63:0] preamble  = {wait_q[0] ? PREAMBLE[31:0] : PREAMBLE[63:32], PREAMBLE[31:0]};
  wire [7:0]  idle      = ~(filled | in_fcs | terminate | opening);

  for (genvar lane = 0; lane < 8; lane++) begin : line
    wire [7:0] fixed = {8{idle[lane]}} & 8'h07 | {8{terminate[lane]}} & 8'hfd
                     | {8{in_fcs[lane] && error}} & 8'hfe | {8{opening[lane]}} & preamble[8*lane +: 8];

    assign word[8*lane +: 8] = body[8*lane +: 8] | fixed
                             | {8{in_fcs[lane] && !error}} & ~sums[8*lane +: 8];
    assign word_c[lane] = idle[lane] || terminate[lane] || in_fcs[lane] && error
                        || lane == 0 && start0 || lane == 4 && start4;
  end

  wire       closes   = history[0] && !history[8];
  wire [2:0] end_lane = {history[4], |(terminate & 8'hcc), |(terminate & 8'haa)};
  wire [3:0] owed     = {1'b0, end_lane} + {2'd0, deficit_q};

  always_ff @(posedge clk) begin
    carry_q      <= beat[63:32];
    carry_keep_q <= keep[7:4];
    filled_q     <= filled[7:3];
    error_q      <= error && sending_q;
    crc_q        <= sums[95:64] | {32{start0}} | {32{start4}} & LANE4_CRC;
    txd          <= word;
    txc          <= word_c;
    data_on_line <= sending_q && !is_pause_q;
    wait_q       <= {1'b0, &wait_q};
    if (!word_q[3]) word_q <= word_q + 4'd1;
    if (takes && (!s_tvalid || s_tlast)) taking_q <= 1'b0;
    if (s_tvalid && s_tlast) dropping_q <= 1'b0;
    if (underrun) dropping_q <= 1'b1;
    if (may_start && !starts) deficit_q <= 2'd0;
    if (!sending_q) begin
      is_pause_q <= pause_valid;
      tag_q      <= s_tag && !pause_valid;
      lane4_q    <= wait_q[0];
    end
    if (closes) begin
      sending_q <= 1'b0;
      wait_q    <= owed[3:2] + 2'd1;
      deficit_q <= owed[1:0];
    end
    if (starts) begin
      sending_q <= 1'b1;
      taking_q  <= !pause_valid;
      word_q    <= 4'd0;
    end
    // The rest empties in the reset's next two cycles.
    if (rst) begin
      sending_q  <= 1'b0;
      taking_q   <= 1'b0;
      dropping_q <= 1'b0;
      word_q     <= 4'd8;
      filled_q   <= 5'd0;
      wait_q     <= 2'd0;
      deficit_q  <= 2'd0;
    end
  end
endmodule

// `quanta` is steady for eight cycles of the other clock after each toggle, so it needs no synchroniser.
module ethernet_mac_pause_timer (
  input  logic        clk,
  input  logic        rst,
  input  logic        pause_toggle,
  input  logic [15:0] quanta,
  input  logic        data_on_line,
  output logic        pausing,
  output logic        paused
);
  logic [2:0]  toggle_q;
  logic [18:0] timer_q;  // means nothing unless `paused` is high
  logic        timer_clk;

  wire loads = toggle_q[2] != toggle_q[1];
  wire runs  = paused && !data_on_line;

  assign pausing = loads ? quanta != 16'd0 : paused && (data_on_line || timer_q[18:1] != 18'd0);

  ethernet_mac_clock_gate gate (.clk, .enable(loads || runs), .gated(timer_clk));

  always_ff @(posedge timer_clk) timer_q <= loads ? {quanta, 3'd0} : timer_q - 19'd1;

  always_ff @(posedge clk) begin
    toggle_q <= rst ? 3'd0 : {toggle_q[1:0], pause_toggle};
    paused   <= pausing && !rst;
  end
endmodule

// Each beat is pushed at the edge at which it arrives, so the line's word is the newest of a window of three.
module ethernet_mac_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic [10:0] max_length,
  input  logic [63:0] rxd,
  input  logic [7:0]  rxc,
  input  logic        crowded,
  output logic        push,
  output logic [69:0] beat,
  output logic [16:0] tag,
  output logic        pause_toggle,
  output logic [15:0] quanta
);
  localparam logic [31:0] TO_ONES = 32'h9990c1e2;  // the quotient that leaves a remainder of all ones
  localparam logic [31:0] GOOD    = 32'had00f23f;  // the quotient in the lanes of a right FCS

  // ---------------------------------------------------------------- Each word by itself
  logic [2:0]  first_q;  // bit 0: `rxd` has a frame's byte 0. Bit 2: beat 0 is being pushed.
  logic        lane4_q;  // it is in lane 4 of `rxd`
  logic [31:0] crc_q;
  logic [95:0] sums;
  logic [3:0]  matched_q;
  logic [7:0]  is_terminate, match0, match1, match2, match3;

  wire start0 = rxc[0] && rxd[7:0] == 8'hfb;
  wire start4 = rxc[4] && rxd[39:32] == 8'hfb;

  ethernet_mac_divider fcs (
    .crc(crc_q), .data(rxd), .keep({4'hf, {4{!lane4_q}}}), .fill({32'd0, TO_ONES}), .sums
  );

  // Bit n of `matchedK`: the K + 1 lanes before lane n have the start of GOOD.
  wire [8:0] matched0 = {match0, matched_q[0]};
  wire [8:0] matched1 = {match1 & matched0[7:0], matched_q[1]};
  wire [8:0] matched2 = {match2 & matched1[7:0], matched_q[2]};
  wire [8:0] matched3 = {match3 & matched2[7:0], matched_q[3]};

  for (genvar lane = 0; lane < 8; lane++) begin : compare
    assign is_terminate[lane] = rxd[8*lane +: 8] == 8'hfd;
    assign match0[lane]       = sums[8*lane +: 8] == GOOD[7:0];
    assign match1[lane]       = sums[8*lane +: 8] == GOOD[15:8];
    assign match2[lane]       = sums[8*lane +: 8] == GOOD[23:16];
    assign match3[lane]       = sums[8*lane +: 8] == GOOD[31:24];
  end

  // The first control character, one-hot and as a lane. Lane 8 means none.
  wire [7:0] stop = rxc & ~{|rxc[6:0], |rxc[5:0], |rxc[4:0], |rxc[3:0], |rxc[2:0], |rxc[1:0], rxc[0], 1'b0};
  wire [3:0] count = {rxc == 8'd0, |(stop & 8'hf0), |(stop & 8'hcc), |(stop & 8'haa)};

  wire good_end  = |(stop & is_terminate);
  wire good_soon = |(stop[4:0] & matched3[4:0]);  // a later end waits a cycle for its last beat
  wire good_fcs  = good_soon || |(stop[7:5] & matched3[7:5]);

  // ---------------------------------------------------------------- The window
  logic [63:0] raw_q, data_q;
  logic [3:0]  newer_count_q, older_count_q;
  logic [1:0]  newer_good_q, older_good_q;
  logic        active_q, shifted_q, tagged_q, is_pause_q, obeys_q;
  logic [8:0]  beat_q;
  logic [15:0] candidate;

  // With beat 0, `fields` is bytes 12 to 15.
  wire        is_first = first_q[2];
  wire [31:0] fields   = shifted_q ? rxd[31:0] : raw_q[63:32];
  wire        has_tag  = fields[15:0] == 16'h0081;
  wire        skips    = tagged_q || is_first && has_tag;
  wire        for_us   = data_q[47:0] == 48'h010000c28001 || data_q[47:0] == station;
  wire        is_pause = is_first ? for_us && fields == 32'h01000888 : is_pause_q;

  always_ff @(posedge clk) begin
    crc_q         <= sums[95:64] | {32{start0}};
    matched_q     <= {matched3[8], matched2[8], matched1[8], matched0[8]};
    first_q       <= rst ? 3'd0 : {first_q[1:0], start0 || start4};
    lane4_q       <= start4;
    raw_q         <= rxd;
    data_q[31:0]  <= tagged_q ? fields : shifted_q ? raw_q[63:32] : raw_q[31:0];
    data_q[63:32] <= !skips ? fields : shifted_q ? rxd[63:32] : rxd[31:0];
    newer_count_q <= count;
    older_count_q <= newer_count_q;
    newer_good_q  <= {good_end, good_fcs};
    older_good_q  <= newer_good_q;
  end

  ethernet_mac_latch #(17) tag_latch (
    .clk, .enable(is_first), .d({has_tag, fields[23:16], fields[31:24]}), .q(tag)
  );
  ethernet_mac_latch #(16) candidate_latch (
    .clk, .enable(is_pause_q && beat_q == 9'd2), .d({data_q[7:0], data_q[15:8]}), .q(candidate)
  );
  ethernet_mac_latch #(16) quanta_latch (.clk, .enable(obeys_q), .d(candidate), .q(quanta));

  // ---------------------------------------------------------------- Beats
  wire [4:0] to_end = !older_count_q[3] ? {2'd0, older_count_q[2:0]}
                    : !newer_count_q[3] ? {2'd1, newer_count_q[2:0]}
                    :                     {1'd1, count};
  wire [1:0] good   = !older_count_q[3] ? older_good_q
                    : !newer_count_q[3] ? newer_good_q
                    :                     {good_end, good_soon};

  wire [4:0] reach    = to_end - 5'd5 - {1'b0, shifted_q && tagged_q, shifted_q != tagged_q, 2'd0};
  wire       fragment = to_end[4:2] < (shifted_q ? 3'd6 : 3'd5);
  wire       active   = is_first ? !fragment : active_q;
  wire       is_last  = reach[4:3] == 2'd0;
  wire [8:0] beat_d   = beat_q + 9'd1;
  wire       cuts     = crowded && !is_pause;

  // The length less one, not counting a tag.
  wire [11:0] length = {reach[2] ? beat_d : beat_q, !reach[2], reach[1:0]};
  wire        is_short = length[11:6] == 6'd0 && length[5:0] < (tagged_q ? 6'd59 : 6'd63);

  wire [2:0] status = cuts                         ? 3'd1
                    : !is_last                     ? 3'd7
                    : !good[1]                     ? 3'd2
                    : !good[0]                     ? 3'd3
                    : is_short                     ? 3'd4
                    : length >= {1'b0, max_length} ? 3'd5
                    :                                3'd0;
  wire       obeys  = active_q && is_pause_q && status == 3'd0;

  assign push = active && !is_pause;
  assign beat = {status, is_last ? reach[2:0] : 3'd7, data_q};

  always_ff @(posedge clk) begin
    beat_q       <= first_q[1] ? 9'd0 : beat_d;
    active_q     <= active && !is_last && !cuts && !rst;
    is_pause_q   <= is_pause;
    tagged_q     <= skips && !first_q[0];
    obeys_q      <= obeys;
    pause_toggle <= (pause_toggle != obeys) && !rst;
    if (first_q[0]) shifted_q <= lane4_q;
  end
endmodule

// Even beats wait in one of two banks for their partner. The other bank keeps the last beat of the
// newest whole frame, in case the next is dropped. The word at the output is a latch for its even beat,
// which passes a read straight through, and flops for its odd one. Writes are never adjacent, so the
// next word is read either just before it is needed or one cycle sooner. A word has one tag: its odd beat's.
module ethernet_mac_buffer (
  input  logic         clk,
  input  logic         rst,
  input  logic         push,
  input  logic [69:0]  in,
  input  logic [16:0]  in_tag,
  output logic         crowded,
  output logic         valid,
  input  logic         ready,
  output logic [69:0]  out,
  output logic [16:0]  out_tag,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  logic [6:0]  write_q, read_q, start_q;  // in beats; `start_q` is the incoming frame's first
  logic        loaded_q;                  // `odd_q` belongs to the output's word
  logic        fetched_q;                 // `ram_rdata` is the next word to load
  logic        live_q;                    // the incoming frame has reached the output
  logic        first_q;                   // the next beat to leave is a frame's first
  logic        bank_q;                    // the bank that takes even beats
  logic        tail_q;                    // the waiting even beat is in the other one
  logic [69:0] bank0, bank1, even, odd_q;
  logic [16:0] odd_tag_q;
  logic        odd_clk, start_clk, read_clk;

  wire [5:0] words  = write_q[6:1] - read_q[6:1];
  wire       loaded = loaded_q && words != 6'd0;  // a drop may have taken it back
  wire       stored = words[5:1] != 5'd0 || words[0] && !loaded_q;
  wire       pop    = valid && ready;
  wire       frees  = !loaded || ready && read_q[0];
  wire       loads  = frees && (stored ? fetched_q : ram_we);
  wire       live   = live_q || read_q == start_q;
  wire       ends   = push && in[69:68] != 2'b11;
  wire       drops  = ends && in[69:67] != 3'd0 && !live;
  wire       keeps  = ends && !drops;

  wire [6:0]  write_d   = write_q + 7'd1;
  wire [5:0]  next_word = read_q[6:1] + 6'd1;
  wire [69:0] waiting   = bank_q != tail_q ? bank1 : bank0;
  wire [16:0] word_tag  = stored ? ram_rdata[156:140] : in_tag;

  assign valid     = words != 6'd0 || write_q[0] != read_q[0];
  assign crowded   = words[5] && (words[0] || write_q[0] || !read_q[0]);
  assign out       = read_q[0] ? odd_q : even;
  assign ram_en    = 1'b1;
  assign ram_we    = push && write_q[0];
  assign ram_addr  = ram_we ? write_q[5:1] : next_word[4:0];
  assign ram_wdata = {19'd0, in_tag, in, waiting};

  ethernet_mac_latch #(70) bank0_latch (.clk, .enable(!write_q[0] && !bank_q), .d(in), .q(bank0));
  ethernet_mac_latch #(70) bank1_latch (.clk, .enable(!write_q[0] && bank_q), .d(in), .q(bank1));
  ethernet_mac_latch #(70) even_latch (
    .clk, .enable(!loaded || read_q[0]), .d(stored ? ram_rdata[69:0] : waiting), .q(even)
  );
  ethernet_mac_latch #(17) tag_latch (
    .clk, .enable(first_q), .d(loaded ? odd_tag_q : word_tag), .q(out_tag)
  );

  ethernet_mac_clock_gate odd_gate (.clk, .enable(loads), .gated(odd_clk));
  ethernet_mac_clock_gate start_gate (.clk, .enable(keeps || rst), .gated(start_clk));
  ethernet_mac_clock_gate read_gate (.clk, .enable(pop || rst), .gated(read_clk));

  always_ff @(posedge odd_clk) begin
    odd_q     <= stored ? ram_rdata[139:70] : in;
    odd_tag_q <= word_tag;
  end

  always_ff @(posedge start_clk) begin
    start_q <= rst ? 7'd0 : write_d;
    bank_q  <= !bank_q && !rst;
  end

  always_ff @(posedge read_clk) begin
    read_q  <= rst ? 7'd0 : read_q[0] ? {next_word, 1'b0} : {read_q[6:1], 1'b1};
    first_q <= rst || out[69:68] != 2'b11;
  end

  always_ff @(posedge clk) begin
    loaded_q  <= (loads || !frees) && !rst;
    fetched_q <= !ram_we && !(loaded && loads);
    live_q    <= live && !ends;
    if (push) tail_q <= ends;
    if (push) write_q <= write_d;
    if (drops || rst) write_q <= start_q;
  end
endmodule
