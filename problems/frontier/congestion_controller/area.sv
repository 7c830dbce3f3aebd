// Every transmission goes into a log of latches, which is read only after an acknowledgement has skipped some,
// or after a timeout. The tag is the log's tail and the time, and the congestion law is a small table.
// The price is a pause in new packets while the log is scanned, and a few percent of goodput under loss.
module congestion_controller (
  input  logic        clk,
  input  logic        rst,
  input  logic        cfg_control,
  input  logic [11:0] cfg_first_psn,
  input  logic [6:0]  cfg_window,
  input  logic [7:0]  cfg_rate,
  input  logic [3:0]  cfg_burst,
  input  logic [9:0]  cfg_timeout,
  input  logic        s_axis_post_tvalid,
  output logic        s_axis_post_tready,
  input  logic [7:0]  s_axis_post_tdata,
  output logic        m_axis_tx_tvalid,
  input  logic        m_axis_tx_tready,
  output logic [12:0] m_axis_tx_tdata,
  output logic [15:0] m_axis_tx_tuser,
  input  logic        s_axis_ack_tvalid,
  input  logic [24:0] s_axis_ack_tdata,
  input  logic [15:0] s_axis_ack_tuser,
  output logic        m_axis_done_tvalid,
  input  logic        m_axis_done_tready,
  output logic [11:0] m_axis_done_tdata
);
  wire [7:0]  ack_psn      = s_axis_ack_tdata[7:0];
  wire [11:0] ack_expected = s_axis_ack_tdata[23:12];
  wire [7:0]  ack_count    = s_axis_ack_tuser[7:0];

  logic [11:0] base_q;
  logic [11:0] next_q;
  logic [6:0]  tx_psn_q;
  logic        tx_resend_q;
  logic        issued_q;
  logic [6:0]  time_q;

  // The log's pointers count transmissions. Those from the horizon to the tail are in flight.
  logic [7:0] tail_q;
  logic [7:0] horizon_q;
  logic [5:0] head_q;
  logic       scanning_q;  // the entries from the head to the horizon may be lost

  wire [6:0] in_flight = tail_q[6:0] - horizon_q[6:0];
  wire       flying    = in_flight != 7'd0;
  wire [7:0] passed    = ack_count + ~horizon_q;
  wire       ack_lands = s_axis_ack_tvalid && !passed[7];
  wire       ack_skips = ack_lands && passed[6:0] != 7'd0;

  // The entry at the head is at most 128 behind the next PSN, so seven bits tell if it is in the window.
  logic [6:0]  head_psn;
  logic [63:0] selected_q;  // by the low bits of the PSN: acknowledged ahead of the base

  wire [6:0] span        = next_q[6:0] - base_q[6:0];
  wire [6:0] head_offset = head_psn - base_q[6:0];
  wire       head_lost   = head_offset < span && !selected_q[head_psn[5:0]];

  // The choice of the next descriptor. A resend does not wait for the congestion window.
  logic token_q;
  logic control_allows;

  wire port_free = !m_axis_tx_tvalid || m_axis_tx_tready;
  wire allowed   = port_free && token_q;
  wire new_ready = !scanning_q && !s_axis_post_tready && span != cfg_window && !in_flight[6];
  wire send_new  = allowed && new_ready && (control_allows || !cfg_control);
  wire send      = send_new || (allowed && scanning_q && head_lost);

  logic send_clk;
  clock_gate send_gate (.clk, .enable(send || rst), .gated_clk(send_clk));

  always_ff @(posedge send_clk) begin
    tail_q      <= rst ? 8'd0 : tail_q + 8'd1;
    tx_psn_q    <= scanning_q ? head_psn : next_q[6:0];
    tx_resend_q <= scanning_q;
  end

  // The time stands still while a descriptor waits, so the tag needs no register.
  always_ff @(posedge clk) begin
    issued_q         <= send;
    m_axis_tx_tvalid <= !rst && (send || !port_free);
    time_q           <= rst ? 7'd0 : time_q + 7'(port_free);
  end

  assign m_axis_tx_tdata = {tx_resend_q, next_q[11:7] - 5'(tx_psn_q[6] && !next_q[6]), tx_psn_q};
  assign m_axis_tx_tuser = {1'b0, time_q, tail_q};

  transmission_log log (
    .clk,
    .write   (issued_q),
    .tail    (tail_q[5:0]),
    .tx_psn  (tx_psn_q),
    .head    (head_q),
    .head_psn
  );

  // The shaper keeps one token, and rounds the rate down to 1/64.
  logic [5:0] phase_q;

  wire [6:0] phase_d = 7'(phase_q) + 7'(cfg_rate[7:2]);

  always_ff @(posedge clk) begin
    phase_q <= rst ? 6'd0 : phase_d[5:0];
    token_q <= rst || phase_d[6] || (token_q && !send);
  end

  // Posts and sequence numbers
  logic [7:0] unsent_q;  // less one
  logic       new_clk;
  logic       post_clk;

  clock_gate new_gate (.clk, .enable(send_new || rst), .gated_clk(new_clk));
  clock_gate post_gate (.clk, .enable(send_new || s_axis_post_tready || rst), .gated_clk(post_clk));

  always_ff @(posedge new_clk) begin
    next_q <= rst ? cfg_first_psn : next_q + 12'd1;
  end

  always_ff @(posedge post_clk) begin
    unsent_q           <= s_axis_post_tready ? s_axis_post_tdata : unsent_q - 8'd1;
    s_axis_post_tready <= rst || (s_axis_post_tready ? !s_axis_post_tvalid : unsent_q == 8'd0);
  end

  // A PSN below the base is left out, since its bit may belong to a newer packet by now.
  wire [7:0] ack_offset  = ack_psn - ack_expected[7:0];
  wire       ack_selects = s_axis_ack_tvalid && ack_offset[7:6] == 2'd0;
  wire [7:0] set_row     = 8'(ack_selects) << ack_psn[5:3];
  wire [7:0] set_column  = 8'd1 << ack_psn[2:0];
  wire [7:0] free_row    = 8'(send_new) << next_q[5:3];
  wire [7:0] free_column = 8'd1 << next_q[2:0];

  for (genvar r = 0; r < 8; r++) begin : rows
    always_ff @(posedge clk) begin
      selected_q[8*r+:8] <= (selected_q[8*r+:8] | {8{set_row[r]}} & set_column) & ~({8{free_row[r]}} & free_column);
    end
  end

  // The timeout, the horizon and the scan. The first count that has all the timeout's ones is the timeout.
  logic [9:0] quiet_q;  // counts this edge too
  logic       horizon_clk;
  logic       head_clk;

  wire       quiet     = !s_axis_ack_tvalid && !issued_q;
  wire       timed_out = quiet && (quiet_q & cfg_timeout) == cfg_timeout && flying;
  wire       suspect   = ack_skips || timed_out;
  wire       pop       = scanning_q && (allowed || !head_lost);
  wire [5:0] head_next = head_q + 6'd1;

  clock_gate horizon_gate (.clk, .enable(ack_lands || timed_out || rst), .gated_clk(horizon_clk));
  clock_gate head_gate (.clk, .enable(scanning_q ? pop : suspect), .gated_clk(head_clk));

  always_ff @(posedge clk) begin
    quiet_q    <= quiet ? quiet_q + 10'd1 : 10'd1;
    scanning_q <= !rst && (suspect || (scanning_q && !(pop && head_next == horizon_q[5:0])));
  end

  always_ff @(posedge horizon_clk) begin
    horizon_q <= s_axis_ack_tvalid ? ack_count : tail_q;
  end

  always_ff @(posedge head_clk) begin
    head_q <= scanning_q ? head_next : horizon_q[5:0];
  end

  // The base and the completions
  logic owed_q;
  logic base_clk;
  logic done_clk;

  wire base_moves = s_axis_ack_tvalid && ack_expected[6:0] != base_q[6:0];
  wire done_free  = !m_axis_done_tvalid || m_axis_done_tready;

  clock_gate base_gate (.clk, .enable(base_moves || rst), .gated_clk(base_clk));
  clock_gate done_gate (.clk, .enable(done_free && owed_q), .gated_clk(done_clk));

  always_ff @(posedge base_clk) begin
    base_q <= {ack_expected[11:7], rst ? cfg_first_psn[6:0] : ack_expected[6:0]};
  end

  always_ff @(posedge done_clk) begin
    m_axis_done_tdata <= base_q;
  end

  always_ff @(posedge clk) begin
    owed_q             <= !rst && (base_moves || (owed_q && !done_free));
    m_axis_done_tvalid <= !rst && (owed_q || !done_free);
  end

  window_control control (
    .clk,
    .rst,
    .ack_valid  (s_axis_ack_tvalid),
    .ack_stamp  (s_axis_ack_tuser[14:8]),
    .ack_marked (s_axis_ack_tdata[24]),
    .ack_skips,
    .now        (time_q),
    .in_flight,
    .issued     (issued_q),
    .allows     (control_allows)
  );
endmodule

// 64 words of latches. The word before the tail is written in the second half of the cycle after a send.
module transmission_log (
  input  logic       clk,
  input  logic       write,
  input  logic [5:0] tail,
  input  logic [6:0] tx_psn,
  input  logic [5:0] head,
  output logic [6:0] head_psn
);
  wire [6:0] words [64];
  wire [7:0] columns_n = ~(8'd1 << tail[2:0]);

  for (genvar r = 0; r < 8; r++) begin : rows
    wire row_clk = clk || !(write && tail[5:3] == 3'(r));

    for (genvar c = 0; c < 8; c++) begin : columns
      logic [6:0] word_l;

      wire word_clk = row_clk || columns_n[c];

      always_latch if (!word_clk) word_l = tx_psn;
      assign words[(8 * r + c + 63) % 64] = word_l;
    end
  end

  assign head_psn = words[head];
endmodule

// The window is in 1/32 packet. It grows with time, and each acknowledgement corrects it by its queueing
// delay, its mark, a loss before it, the window's size and the recent congestion. The constants come
// from a numerical search. A fixed pattern of gaps takes the place of a pacer.
module window_control (
  input  logic       clk,
  input  logic       rst,
  input  logic       ack_valid,
  input  logic [6:0] ack_stamp,
  input  logic       ack_marked,
  input  logic       ack_skips,
  input  logic [6:0] now,
  input  logic [6:0] in_flight,
  input  logic       issued,
  output logic       allows
);
  logic [6:0] least_trip_q;
  logic       least_clk;

  wire [6:0] trip   = now - ack_stamp;
  wire [7:0] excess = 8'(trip) - 8'(least_trip_q);

  clock_gate least_gate (.clk, .enable((ack_valid && excess[7]) || rst), .gated_clk(least_clk));

  always_ff @(posedge least_clk) begin
    least_trip_q <= rst ? 7'd127 : trip;
  end

  // The delay's class, named by its least value
  localparam logic [2:0] D0 = 3'd0, D2 = 3'd1, D4 = 3'd2, D6 = 3'd3, D8 = 3'd4, D12 = 3'd5, D16 = 3'd6, D24 = 3'd7;

  logic [6:0] pressure_q;  // an average of marks and of long delays
  logic       ack_clk;

  wire [2:0] delay = excess[7] ? D0 : excess[6:5] != 2'd0 ? D24 : excess[4] ? {2'b11, excess[3]}
                   : excess[3] ? {2'b10, excess[2]} : {1'b0, excess[2:1]};
  wire [2:0] push  = ack_marked ? (delay >= D6 ? 3'd7 : 3'd5) : (delay >= D6 ? 3'd2 : 3'd0);
  wire [3:0] drift = 4'(push) - 4'(pressure_q[6:4]);

  clock_gate ack_gate (.clk, .enable(ack_valid || rst), .gated_clk(ack_clk));

  always_ff @(posedge ack_clk) begin
    pressure_q <= rst ? 7'd0 : pressure_q + {{3{drift[3]}}, drift};
  end

  logic [10:0] window_q;
  logic [3:0]  for_delay;

  always_comb begin
    case (delay)
      D0:      for_delay = 4'd1;
      D2:      for_delay = 4'd8;
      D4, D16: for_delay = 4'd10;
      D6, D8:  for_delay = 4'd6;
      D12:     for_delay = 4'd13;
      default: for_delay = 4'd0;
    endcase
  end

  wire       wide     = window_q[10:8] >= 3'd3;
  wire [2:0] for_size = window_q[10] ? 3'd6 : wide ? 3'd4 : window_q[9] ? 3'd1 : 3'd0;
  wire [4:0] for_loss = !ack_skips ? (ack_marked ? 5'd3 : 5'd0)
                      : delay >= D16 ? (ack_marked ? 5'd17 : 5'd14) : (ack_marked ? 5'd8 : 5'd5);

  wire [8:0]  cut      = {for_loss, for_delay} + 9'(pressure_q[6:2]) + 9'(for_size);
  wire [10:0] window_d = window_q + 11'd6 - (ack_valid ? 11'(cut) : 11'd0);

  // The window stays between 6 and 48 packets. Above 56 it has wrapped below zero.
  wire too_small = window_d[10:8] == 3'd7 || window_d[10:6] < 5'd3;
  wire too_large = window_d[10:9] == 2'd3;

  logic [1:0] issued_before_q;

  always_ff @(posedge clk) begin
    issued_before_q <= {issued_before_q[0], issued};
    window_q[4:0]   <= rst ? 5'd0 : window_d[4:0];
    window_q[10:5]  <= rst ? 6'd12 : too_small ? 6'd6 : too_large ? 6'd48 : window_d[10:5];
  end

  // At most two packets go out in a row, or three if the window is wide.
  wire pause = issued && issued_before_q[0] && (issued_before_q[1] || !wide);

  assign allows = in_flight <= 7'(window_q[10:5]) && !pause;
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
