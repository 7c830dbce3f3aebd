// Uses all the latency that is allowed: three stages in each direction, the last of which drives the ports.
// The FCS is the masked quotient times the polynomial, so no shifter follows the CRC. Levels are thermometer
// codes, and a faulty frame is taken back in the idle cycle after it. The price is many flops and wide XORs.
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

  logic        pause_toggle, pausing, in_data_frame;
  logic [15:0] quanta;
  logic        push, ends, faulty, crowded;
  logic [87:0] received, offered;
  logic [2:0]  last_lane;

  ethernet_mac_transmitter transmitter (
    .clk(tx_clk), .rst(tx_rst), .station, .pausing, .in_data_frame,
    .s_tvalid, .s_tready, .s_tdata, .s_tkeep, .s_tlast, .s_error, .s_tag, .s_tci,
    .pause_valid, .pause_ready, .pause_quanta, .txd(xgmii_txd), .txc(xgmii_txc)
  );

  ethernet_mac_pause_timer timer (
    .clk(tx_clk), .rst(tx_rst), .pause_toggle, .quanta, .in_data_frame, .pausing, .paused
  );

  ethernet_mac_receiver receiver (
    .clk(rx_clk), .rst(rx_rst), .station, .max_length, .rxd(xgmii_rxd), .rxc(xgmii_rxc),
    .crowded, .push, .ends, .faulty, .beat(received), .pause_toggle, .quanta
  );

  ethernet_mac_buffer buffer (
    .clk(rx_clk), .rst(rx_rst), .push, .ends, .faulty, .in(received), .crowded,
    .valid(m_tvalid), .ready(m_tready), .out(offered),
    .ram_en, .ram_we, .ram_addr, .ram_wdata, .ram_rdata
  );

  assign {m_tagged, m_tci, m_status, m_tlast, last_lane, m_tdata} = offered;
  assign m_tkeep = 8'hff >> ~last_lane;
endmodule

// Takes `d` at an enabled edge, through a clock gate.
module ethernet_mac_register #(parameter int BITS = 1) (
  input  logic            clk,
  input  logic            enable,
  input  logic [BITS-1:0] d,
  output logic [BITS-1:0] q
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  wire gated = clk & enable_l;

  always_ff @(posedge gated) q <= d;
endmodule

// A balanced tree of XORs over the bits in TERMS. Trees with different strides pair different bits, so they
// share few gates, and all the fan-out is at the inputs, where buffers can drive it.
module ethernet_mac_parity #(parameter logic [63:0] TERMS = 64'd1, parameter int STRIDE = 1) (
  input  logic [63:0] bits,
  output logic        odd
);
  // The number of terms, and above it six bits for the index of each.
  function automatic logic [389:0] listed(input logic [63:0] terms);
    int count, at;
    listed = '0;
    count  = 0;
    for (int step = 0; step < 64; step = step + 1) begin
      at = (step * STRIDE + STRIDE / 2) % 64;
      if (terms[at]) begin
        listed = listed << 6 | at;
        count  = count + 1;
      end
    end
    listed = listed << 6 | count;
  endfunction

  localparam logic [389:0] LIST  = listed(TERMS);
  localparam int           COUNT = LIST[5:0];

  for (genvar n = 2 * COUNT - 1; n > 0; n--) begin : node
    logic sum;

    if (n >= COUNT) assign sum = bits[LIST[6 * (n - COUNT + 1) +: 6]];
    else assign sum = node[2*n].sum ^ node[2*n+1].sum;
  end

  if (COUNT == 0) assign odd = 1'b0;
  else assign odd = node[1].sum;
endmodule

// Divides the USED bits of a word by the CRC's polynomial. The result is the remainder, or with BITS = 64
// the quotient.
module ethernet_mac_divider #(parameter int BITS = 32, parameter logic [63:0] USED = ~64'd0) (
  input  logic [63:0]     dividend,
  output logic [BITS-1:0] result
);
  // The bits of the dividend that reach bit `index` of the CRC in `steps` steps.
  function automatic logic [63:0] terms(input int index, input int steps);
    logic [31:0] crc;
    terms = 64'd0;
    crc   = 32'd1;
    for (int at = steps; at >= 0; at = at - 1) begin
      if (at < 64) terms[at] = crc[index];
      crc = (crc >> 1) ^ (crc[0] ? 32'hedb88320 : 32'd0);
    end
  endfunction

  for (genvar n = 0; n < BITS; n++) begin : tree
    ethernet_mac_parity #(.TERMS(USED & (BITS == 64 ? terms(0, n) : terms(n, 64))), .STRIDE(2 * n + 1)) parity (
      .bits(dividend), .odd(result[n])
    );
  end
endmodule

// Words are built in their place on the line. A start in lane 4 and a tag each delay the bytes by half
// a word. Both together make a whole word, for which the stream waits, so one carry serves both.
module ethernet_mac_transmitter (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic        pausing,        // `paused` will be high when the word in stage 1 is on the line
  output logic        in_data_frame,  // that word has part of a data frame, after its /S/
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
  localparam logic [31:0] LANE4_CRC = 32'h9226f562;  // four zero bytes turn it into all ones

  // ---------------------------------------------------------------- Stage 1: starting a frame
  logic       open_q;      // a frame may start in this word
  logic       half_q;      // but only in lane 4
  logic       soon_q;      // one may start in the next
  logic [1:0] deficit_q;   // what the deficit will be, if a frame starts at the first chance
  logic       takes_q;     // this word takes a beat
  logic       resumes_q;   // the stream waits for a tag, and has more beats
  logic       dropping_q;  // the rest of a frame, after an underrun
  logic       lane4_q, is_pause_q, tag_q, error_q;
  logic       shifted_q, tag_high_q, tag_low_q, start0_q, start4_q;
  logic [7:0] word_q;      // one-hot: the frame's first words
  logic [2:0] header_q;    // the same, for a pause frame
  logic [1:0] padding_q;   // for each half word
  logic [7:0] filled_q;    // the lanes of the word in stage 2 that come before the FCS
  logic [4:0] earlier_q;   // the upper lanes of the word before it

  wire starts_pause = open_q && pause_valid;
  wire starts_data  = open_q && !pause_valid && s_tvalid && !dropping_q && !pausing;
  wire starts       = starts_pause || starts_data;
  wire continues    = takes_q && s_tvalid && !s_tlast;
  wire waits        = word_q[1] && tag_q && lane4_q;

  // The FCS and a gap of 12 are two words, so the next start is `owed` / 4 half words into the next word.
  wire       closes = earlier_q[4] && !filled_q[7];
  wire [7:0] stop   = {filled_q[6:0], 1'b1} & ~filled_q;
  wire [2:0] count  = {filled_q[3], |(stop & 8'hcc), |(stop & 8'haa)};
  wire [3:0] owed   = {1'b0, count} + {2'd0, deficit_q};

  assign s_tready      = takes_q || dropping_q;
  assign pause_ready   = header_q[2];
  assign in_data_frame = !is_pause_q && (word_q[0] || filled_q[3]);

  // ---------------------------------------------------------------- Stage 1: tag and padding
  logic [15:0] tci_q;
  logic [31:0] carry_q;
  logic [3:0]  carry_keep_q;
  logic [63:0] kept;

  ethernet_mac_register #(19) frame_register (
    .clk, .enable(open_q), .d({half_q, pause_valid, s_tag && !pause_valid, s_tci}),
    .q({lane4_q, is_pause_q, tag_q, tci_q})
  );

  wire [7:0] keep = takes_q && s_tvalid ? s_tkeep : 8'd0;

  assign kept = s_tdata & {{8{keep[7]}}, {8{keep[6]}}, {8{keep[5]}}, {8{keep[4]}},
                           {8{keep[3]}}, {8{keep[2]}}, {8{keep[1]}}, {8{keep[0]}}};

  wire [31:0] tag  = {tci_q[7:0], tci_q[15:8], 16'h0081};
  wire [63:0] beat = kept
                   | (header_q[0] ? {station[15:0], 48'h010000c28001} : 64'd0)
                   | (header_q[1] ? {32'h01000888, station[47:16]} : 64'd0)
                   | (header_q[2] ? {48'd0, pause_quanta[7:0], pause_quanta[15:8]} : 64'd0);

  // `beat` is zero with `tag_low_q`. The carry is zero between frames.
  wire [31:0] low    = (shifted_q ? carry_q : beat[31:0]) | (tag_low_q ? tag : 32'd0);
  wire [31:0] high   = (shifted_q ? beat[31:0] : tag_high_q ? tag : beat[63:32])
                     | (tag_low_q ? carry_q : 32'd0);
  wire [7:0]  filled = {{4{padding_q[1]}}, {4{padding_q[0]}}} | (shifted_q ? {keep[3:0], carry_keep_q} : keep);

  always_ff @(posedge clk) begin
    open_q       <= closes ? !owed[3] : soon_q || open_q && !starts;
    half_q       <= closes && owed[2];
    soon_q       <= closes && owed[3];
    deficit_q    <= closes ? owed[1:0] : open_q && !starts ? 2'd0 : deficit_q;
    takes_q      <= starts_data || continues && !waits || resumes_q;
    resumes_q    <= continues && waits;
    dropping_q   <= takes_q && !s_tvalid || dropping_q && !(s_tvalid && s_tlast);
    error_q      <= takes_q ? !s_tvalid || s_error : error_q && !open_q;
    shifted_q    <= open_q ? half_q : shifted_q != (word_q[1] && tag_q);
    tag_high_q   <= word_q[0] && tag_q && !lane4_q;
    tag_low_q    <= waits;
    start0_q     <= starts && !half_q;
    start4_q     <= starts && half_q;
    word_q       <= {word_q[6:0], starts};
    header_q     <= {header_q[1:0], starts_pause};
    padding_q[0] <= starts || padding_q[0] && !word_q[7];
    padding_q[1] <= starts || padding_q[1] && !word_q[7] && !(word_q[6] && !lane4_q);
    carry_q      <= beat[63:32];
    carry_keep_q <= keep[7:4];
    filled_q     <= filled;
    earlier_q    <= filled_q[7:3];
    if (rst) begin
      open_q <= 1'b1;
      {half_q, soon_q, deficit_q, takes_q, resumes_q, dropping_q} <= '0;
      {shifted_q, tag_high_q, tag_low_q, start0_q, start4_q} <= '0;
      {word_q, header_q, padding_q, filled_q, earlier_q} <= '0;
    end
  end

  // ---------------------------------------------------------------- Stage 2: the quotient and the fixed characters
  logic [63:0] body_q, quotient;
  logic [31:0] sum_q;   // the lower half of the body, plus the CRC so far
  logic [63:0] copy_q;  // of the dividend, to halve the load on each flop
  logic [31:0] from_sum, from_high;
  logic        preamble_q;

  ethernet_mac_divider #(32, 64'hffffffff) sum_divider (.dividend(copy_q), .result(from_sum));
  ethernet_mac_divider #(32, 64'hffffffff << 32) high_divider (.dividend(copy_q), .result(from_high));
  ethernet_mac_divider #(64) fcs_divider (.dividend({body_q[63:32], sum_q}), .result(quotient));

  wire [12:0] history   = {filled_q, earlier_q};
  wire [7:0]  in_fcs    = history[8:1] & ~filled_q;
  wire [7:0]  terminate = history[7:0] & ~history[8:1];
  wire [7:0]  idle      = ~(filled_q | history[7:0] | history[8:1] | {{4{start0_q || start4_q}}, {4{start0_q}}});
  wire [63:0] opening   = (start0_q ? PREAMBLE : 64'd0)
                        | {start4_q ? PREAMBLE[31:0] : 32'd0, preamble_q ? PREAMBLE[63:32] : 32'd0};
  wire [7:0]  spoilt    = error_q ? in_fcs : 8'd0;

  function automatic logic [63:0] in_lanes(input logic [7:0] lanes, input logic [7:0] character);
    for (int lane = 0; lane < 8; lane++) in_lanes[8*lane +: 8] = lanes[lane] ? character : 8'd0;
  endfunction

  // The body is zero between frames, and so is `from_high`.
  wire [31:0] initial_crc = (start0_q ? 32'hffffffff : 32'd0) | (start4_q ? LANE4_CRC : 32'd0);
  wire [31:0] sum         = (word_q[0] ? initial_crc : from_sum) ^ (from_high ^ low);

  ethernet_mac_register #(64) copy_register (.clk, .enable(!open_q || rst), .d({high, sum}), .q(copy_q));

  logic [63:0] line_q;
  logic [7:0]  in_fcs_q;
  logic [95:0] quotient_q;  // of the word on the line, above the upper half of the one before

  always_ff @(posedge clk) begin
    body_q     <= {high, low};
    sum_q      <= sum;
    preamble_q <= start4_q;
    quotient_q <= {quotient & in_lanes(filled_q, 8'hff), quotient_q[95:64]};
    in_fcs_q   <= in_fcs & ~spoilt;
    line_q     <= body_q | opening | in_lanes(idle, 8'h07) | in_lanes(terminate, 8'hfd) | in_lanes(spoilt, 8'hfe);
    txc        <= idle | terminate | spoilt | {3'd0, start4_q, 3'd0, start0_q};
  end

  // ---------------------------------------------------------------- Stage 3: the FCS
  // Past the frame's last byte, the quotient times the polynomial is the remainder.
  function automatic logic [63:0] times_polynomial(input logic [95:0] q);
    times_polynomial = (((q[0 +: 64] ^ q[1 +: 64]) ^ (q[4 +: 64] ^ q[5 +: 64]))
                     ^  ((q[7 +: 64] ^ q[8 +: 64]) ^ (q[10 +: 64] ^ q[11 +: 64])))
                     ^ (((q[2 +: 64] ^ q[12 +: 64]) ^ (q[22 +: 64] ^ q[23 +: 64]))
                     ^  (q[16 +: 64] ^ q[26 +: 64]));
  endfunction

  assign txd = line_q | in_lanes(in_fcs_q, 8'hff) & ~times_polynomial(quotient_q);
endmodule

// Runs two cycles ahead of the line. `quanta` is steady for nine cycles of the other clock after each
// toggle, so it needs no synchroniser.
module ethernet_mac_pause_timer (
  input  logic        clk,
  input  logic        rst,
  input  logic        pause_toggle,
  input  logic [15:0] quanta,
  input  logic        in_data_frame,
  output logic        pausing,
  output logic        paused
);
  logic [2:0]  toggle_q;
  logic [15:0] left_q;   // the quanta that are not over, while `pausing` is high
  logic [2:0]  ticks_q;  // of the current quantum
  logic [15:0] less_q;   // `left_q` - 1, which has seven cycles to settle, like the flags
  logic [2:0]  zero_q;   // for each of the lower three nibbles
  logic        final_q, paused_next_q;

  wire loads = toggle_q[2] != toggle_q[1];
  wire wraps = ticks_q == 3'd7 && !in_data_frame;

  wire [3:0] borrow = {&zero_q, &zero_q[1:0], zero_q[0], 1'b1};

  for (genvar n = 0; n < 4; n++) begin : nibble
    always_ff @(posedge clk) less_q[4*n +: 4] <= left_q[4*n +: 4] - {3'd0, borrow[n]};
  end

  ethernet_mac_register #(16) left_register (.clk, .enable(loads || wraps), .d(loads ? quanta : less_q), .q(left_q));

  always_ff @(posedge clk) begin
    toggle_q      <= {toggle_q[1:0], pause_toggle};
    ticks_q       <= loads ? 3'd0 : in_data_frame ? ticks_q : ticks_q + 3'd1;
    zero_q        <= {left_q[11:8] == 4'd0, left_q[7:4] == 4'd0, left_q[3:0] == 4'd0};
    final_q       <= less_q == 16'd0;
    pausing       <= loads ? quanta != 16'd0 : pausing && !(wraps && final_q);
    paused_next_q <= pausing;
    paused        <= paused_next_q;
    if (rst) {toggle_q, pausing, paused_next_q, paused} <= '0;
  end
endmodule

// Each beat is pushed in the first cycle in which it is due. Frames are at least one cycle apart.
module ethernet_mac_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic [10:0] max_length,
  input  logic [63:0] rxd,
  input  logic [7:0]  rxc,
  input  logic        crowded,
  output logic        push,
  output logic        ends,
  output logic        faulty,
  output logic [87:0] beat,
  output logic        pause_toggle,
  output logic [15:0] quanta
);
  localparam logic [47:0] PAUSE_GROUP = 48'h010000c28001;

  // The CRC here lags by four bytes, so a word's upper half is just added to it.
  localparam logic [31:0] LANE0_CRC = 32'h9226f562;  // four zero bytes turn it into all ones
  // By the lane of the end: what a good frame leaves, with zeros in the rest of that word.
  localparam logic [255:0] RESIDUES = {
    32'h2dfd1072, 32'hbe26ed00, 32'h00be26ed, 32'hdebb20e3,
    32'h39dd08e2, 32'h4e3d5e5c, 32'h62932081, 32'h9add2096
  };

  // ---------------------------------------------------------------- Stage 1: each word by itself
  logic [63:0] newest_q, middle_q, oldest_q;
  logic [7:0]  clear;        // no control character up to this lane
  logic [7:0]  clear_q, is_terminate;
  logic [1:0]  last_byte_q;  // the lane before the end, in its half word
  logic        start0_q, start4_q, restart_q, good_end_q;
  logic [31:0] high_q;       // what the upper half adds to the CRC
  logic [31:0] fixed_q;      // what a start or an end adds

  for (genvar lane = 0; lane < 8; lane++) begin : scan
    assign clear[lane]        = ~|rxc[lane:0];
    assign is_terminate[lane] = rxd[8*lane +: 8] == 8'hfd;
  end

  wire        start0 = rxc[0] && rxd[7:0] == 8'hfb;
  wire [7:0]  stop   = rxc & {clear[6:0], 1'b1};
  wire [31:0] high   = rxd[63:32] & {{8{clear[7]}}, {8{clear[6]}}, {8{clear[5]}}, {8{clear[4]}}};

  function automatic logic [31:0] residue_at(input logic [7:0] lanes);
    residue_at = 32'd0;
    for (int lane = 0; lane < 8; lane++) residue_at = residue_at | {32{lanes[lane]}} & RESIDUES[32*lane +: 32];
  endfunction

  for (genvar lane = 0; lane < 4; lane++) begin : low
    logic [31:0] share, share_q;  // what this byte adds to the CRC

    ethernet_mac_divider #(32, 64'hff << (32 + 8 * lane)) divider (.dividend({rxd[31:0], 32'd0}), .result(share));

    always_ff @(posedge clk) share_q <= clear[lane] && !start4_q ? share : 32'd0;
  end

  // With its residue added, a good frame leaves a CRC of zero.
  always_ff @(posedge clk) begin
    {oldest_q, middle_q, newest_q} <= {middle_q, newest_q, rxd};
    high_q      <= high;
    fixed_q     <= start0 ? LANE0_CRC : start4_q ? 32'hffffffff : residue_at(stop);
    restart_q   <= start0 || start4_q;
    start0_q    <= start0;
    start4_q    <= rxc[4] && rxd[39:32] == 8'hfb;
    good_end_q  <= |(stop & is_terminate);
    clear_q     <= clear;
    last_byte_q <= {|(stop & 8'h99), |(stop & 8'h55)};
  end

  // ---------------------------------------------------------------- Stage 2: the header
  logic [2:0]  word_q;  // one-hot: `newest_q` is one of the frame's first three words
  logic        lane4_q, tagged_q, control_q, for_us_q;
  logic [31:0] numbers_q;  // bytes 14 to 17
  logic        tag0_q, control0_q;
  logic [1:0]  for_us0_q, for_us4_q;

  // Each field is compared as it comes, for both start lanes.
  wire [47:0] target4 = {rxd[15:0], newest_q[63:32]};

  always_ff @(posedge clk) begin
    tag0_q     <= rxd[47:32] == 16'h0081;
    control0_q <= rxd[63:32] == 32'h01000888;
    for_us0_q  <= {newest_q[47:0] == PAUSE_GROUP, newest_q[47:0] == station};
    for_us4_q  <= {target4 == PAUSE_GROUP, target4 == station};
  end

  wire        has_tag    = lane4_q ? rxd[15:0] == 16'h0081 : tag0_q;
  wire        is_control = lane4_q ? rxd[31:0] == 32'h01000888 : control0_q;
  wire        for_us     = lane4_q ? |for_us4_q : |for_us0_q;
  wire [31:0] numbers    = lane4_q ? rxd[47:16] : {rxd[15:0], newest_q[63:48]};

  logic shifted_q;  // `lane4_q`, for the beats

  ethernet_mac_register #(36) header_register (
    .clk, .enable(word_q[1]), .d({lane4_q, has_tag, is_control, for_us, numbers}),
    .q({shifted_q, tagged_q, control_q, for_us_q, numbers_q})
  );

  // ---------------------------------------------------------------- Stage 2: beats
  // Beat k is built while the frame's word k is the oldest.
  logic [2:0]  low_from_q, high_from_q;  // one-hot: how many half words each half of the beat skips
  logic        inside_q;   // `newest_q` is a later word of a frame
  logic [2:0]  last_q;     // bit n: the last beat is pushed n cycles from now
  logic [2:0]  end_lane_q;
  logic        bad_end_q, pause_q;
  logic [31:0] crc_q, last_crc_q, from_crc;
  logic [63:0] data_q;
  logic [8:0]  past_q;     // bit n: n or more of the frame's beats came before this one
  logic [7:0]  beat_q;     // counts ahead, so it meets the limit a cycle before that beat
  logic        at_limit_q, over_limit_q;  // the longest frame ends in this beat, or before it

  ethernet_mac_divider #(32, 64'hffffffff) divider (.dividend({32'd0, crc_q}), .result(from_crc));

  wire [31:0] from_word = ((low[0].share_q ^ low[1].share_q) ^ (low[2].share_q ^ low[3].share_q)) ^ (high_q ^ fixed_q);
  wire [31:0] crc       = (restart_q ? 32'd0 : from_crc) ^ from_word;

  wire accepts  = word_q[2] && (shifted_q ? clear_q[7] : clear_q[3]);  // it has 20 bytes
  wire in_frame = accepts || inside_q;
  wire finishes = in_frame && !clear_q[7];
  wire is_pause = control_q && for_us_q;

  // The last byte to deliver is 5 before the end, and a start in lane 4 and a tag each move it by 4.
  wire       by_four   = shifted_q != tagged_q;
  wire       by_eight  = shifted_q && tagged_q;
  wire       in_oldest = by_eight && !clear_q[4] || by_four && !clear_q[0];
  wire       in_newest = !shifted_q && !tagged_q && clear_q[4];
  wire [2:0] last_beat = {in_newest, !in_newest && !in_oldest, in_oldest};
  wire       last_half = (clear_q[0] && !clear_q[4]) != by_four;
  wire [2:0] end_lane  = {last_half, last_byte_q};

  logic has_four_q, has_eight_q;  // bytes in the last beat
  logic passes_q;                 // it has more than the longest frame leaves for it

  ethernet_mac_register #(7) end_register (
    .clk, .enable(finishes),
    .d({end_lane, end_lane >= 3'd3, end_lane == 3'd7, end_lane >= {!max_length[2], max_length[1:0]}, !good_end_q}),
    .q({end_lane_q, has_four_q, has_eight_q, passes_q, bad_end_q})
  );
  ethernet_mac_register #(32) crc_register (.clk, .enable(finishes), .d(crc), .q(last_crc_q));

  function automatic logic [31:0] pick(input logic [95:0] halves, input logic [2:0] from);
    pick = {32{from[0]}} & halves[31:0] | {32{from[1]}} & halves[63:32] | {32{from[2]}} & halves[95:64];
  endfunction

  wire [2:0] origin = {1'b0, lane4_q, !lane4_q};

  always_ff @(posedge clk) begin
    crc_q        <= crc;
    word_q       <= {clear_q[7] ? word_q[1:0] : 2'd0, start0_q || start4_q};
    inside_q     <= in_frame && clear_q[7];
    last_q       <= last_q >> 1 | (finishes ? last_beat : 3'd0);
    push         <= accepts && !is_pause || push && !ends;
    pause_q      <= accepts && is_pause || pause_q && !last_q[0];
    high_from_q  <= word_q[1] ? origin : word_q[2] && tagged_q ? high_from_q << 1 : high_from_q;
    low_from_q   <= word_q[1] ? origin : high_from_q;
    data_q       <= {pick({middle_q, oldest_q[63:32]}, high_from_q), pick({middle_q[31:0], oldest_q}, low_from_q)};
    past_q       <= word_q[2] ? 9'd1 : {past_q[7:0], 1'b1};
    beat_q       <= word_q[2] ? (max_length[2] ? 8'd1 : 8'd2) : beat_q + 8'd1;
    at_limit_q   <= !word_q[2] && beat_q == max_length[10:3];
    over_limit_q <= !word_q[2] && (over_limit_q || at_limit_q);
    if (start0_q || start4_q) lane4_q <= start4_q;
    if (rst) {word_q, inside_q, last_q, push, pause_q} <= '0;
  end

  // ---------------------------------------------------------------- Stage 3: the status
  wire bad_fcs  = last_crc_q != 32'd0;
  wire is_short = !(past_q[8] || past_q[7] && (tagged_q || has_four_q) || past_q[6] && tagged_q && has_eight_q);
  wire is_long  = over_limit_q || at_limit_q && passes_q;
  wire is_bad   = bad_end_q || bad_fcs || is_short || is_long;

  wire [2:0] status = crowded    ? 3'd1
                    : !last_q[0] ? 3'd0
                    : bad_end_q  ? 3'd2
                    : bad_fcs    ? 3'd3
                    : is_short   ? 3'd4
                    : is_long    ? 3'd5
                    :              3'd0;

  assign ends   = last_q[0] || crowded;
  assign faulty = is_bad || crowded;
  assign beat   = {tagged_q, numbers_q[7:0], numbers_q[15:8], status, ends, last_q[0] ? end_lane_q : 3'd7, data_q};

  ethernet_mac_register #(16) quanta_register (
    .clk, .enable(pause_q && past_q[7]), .d({numbers_q[23:16], numbers_q[31:24]}), .q(quanta)
  );

  always_ff @(posedge clk) pause_toggle <= !rst && pause_toggle != (pause_q && last_q[0] && !is_bad);
endmodule

// A beat that is not taken at once is stored, and pairs of them make words. The two oldest words are in
// slots, and later ones in the RAM. A word is fetched when it becomes the second oldest. Writes come first,
// but never twice in a row, so at worst its even beat goes from the RAM straight to the output.
module ethernet_mac_buffer (
  input  logic         clk,
  input  logic         rst,
  input  logic         push,
  input  logic         ends,
  input  logic         faulty,
  input  logic [87:0]  in,
  output logic         crowded,
  output logic         valid,
  input  logic         ready,
  output logic [87:0]  out,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  logic [65:0]  level_q;           // bit n: more than n beats are stored
  logic [65:0]  whole_q;           // the same, for the frames that have ended
  logic [5:0]   write_q, start_q;  // in beats; `start_q` is the incoming frame's first
  logic [4:0]   second_q;          // the second oldest word
  logic         odd_q;             // the oldest beat is the odd one of its word
  logic         ended_q;           // a frame's last beat was just stored
  logic         keeps_q, drops_q;  // and what becomes of that frame
  logic         wanted_q;          // a fetch is due
  logic [6:0]   source_q;          // one-hot: where the oldest beat is
  logic [1:0]   fetched_q;         // the slot that takes `ram_rdata`
  logic [87:0]  even_q;            // a beat that waits for its partner
  logic [87:0]  tail_q;            // a copy of it from the end of the newest whole frame
  logic [175:0] slot0_q, slot1_q;

  wire drops  = push && ends && faulty && whole_q[0];
  wire holds  = drops_q ? whole_q[0] : level_q[0];
  wire stores = push && (level_q[0] || !ready);
  wire pop    = holds && ready;
  wire frees  = pop && odd_q;
  wire near   = !level_q[3] && !(level_q[2] && odd_q);  // the incoming beat's word has a slot
  wire reads  = wanted_q && !ram_we;

  wire [1:0]  filling = near ? 2'd1 << write_q[1] : 2'd0;
  wire [65:0] whole   = keeps_q ? level_q : whole_q;
  wire [65:0] rewound = ready ? whole_q >> 1 : whole_q;
  wire [65:0] moved   = level_q >> 1 | (push || !ready ? level_q : 66'd0)
                      | (push && !ready ? {level_q[64:0], 1'b1} : 66'd0);
  wire [65:0] level_d = drops_q ? rewound : moved;
  wire        stale   = drops_q && !whole_q[3] && !(whole_q[2] && odd_q);  // the word to fetch is dropped

  assign crowded   = level_q[63];
  assign valid     = holds || push;
  assign ram_we    = push && write_q[0] && !near;
  assign ram_en    = ram_we || wanted_q;
  assign ram_addr  = ram_we ? write_q[5:1] : second_q;
  assign ram_wdata = {in, even_q};

  wire       odd_d    = odd_q != pop;
  wire       late     = reads && frees;  // the word being fetched becomes the oldest
  wire [1:0] slot_d   = second_q[0] != frees ? 2'b01 : 2'b10;
  wire [6:0] source_d = {level_d[0] && odd_d ? slot_d : 2'd0, level_d[1] && !odd_d && !late ? slot_d : 2'd0,
                         level_d[1] && late, level_d[0] && !level_d[1] && !odd_d, !level_d[0]};

  assign out = (source_q[0] ? in : 88'd0) | (source_q[1] ? even_q : 88'd0) | (source_q[2] ? ram_rdata[87:0] : 88'd0)
             | (source_q[3] ? slot0_q[87:0] : 88'd0) | (source_q[4] ? slot1_q[87:0] : 88'd0)
             | (source_q[5] ? slot0_q[175:88] : 88'd0) | (source_q[6] ? slot1_q[175:88] : 88'd0);

  ethernet_mac_register #(88) even_register (
    .clk, .enable(!write_q[0] || drops_q), .d(ended_q ? tail_q : in), .q(even_q)
  );
  ethernet_mac_register #(94) tail_register (.clk, .enable(keeps_q), .d({write_q, even_q}), .q({start_q, tail_q}));
  ethernet_mac_register #(5) second_register (
    .clk, .enable(frees || rst), .d(rst ? 5'd1 : second_q + 5'd1), .q(second_q)
  );
  ethernet_mac_register #(6) write_register (
    .clk, .enable(stores || drops_q || rst), .d(rst ? 6'd0 : drops_q ? start_q : write_q + 6'd1), .q(write_q)
  );
  ethernet_mac_register #(176) slot0_register (
    .clk, .enable(filling[0] || fetched_q[0]), .d(fetched_q[0] ? ram_rdata : ram_wdata), .q(slot0_q)
  );
  ethernet_mac_register #(176) slot1_register (
    .clk, .enable(filling[1] || fetched_q[1]), .d(fetched_q[1] ? ram_rdata : ram_wdata), .q(slot1_q)
  );

  always_ff @(posedge clk) begin
    level_q   <= level_d;
    whole_q   <= ready ? whole >> 1 : whole;
    odd_q     <= odd_d;
    ended_q   <= stores && ends;
    keeps_q   <= stores && ends && !drops;
    drops_q   <= drops;
    wanted_q  <= frees && level_d[3] || wanted_q && ram_we;
    source_q  <= source_d;
    fetched_q <= reads && !stale ? 2'd1 << second_q[0] : 2'd0;
    if (rst) {level_q, whole_q, odd_q, keeps_q, drops_q, wanted_q} <= '0;
  end
endmodule
