// With five bits of padding a frame is whole bytes. Each bit is written once, into a latch, and the
// CRC, the header and the state move only once a byte. That takes many clock gates and a wider CRC.
module can_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic        sample,
  input  logic        rx,
  output logic        byte_valid,
  output logic [7:0]  data,
  output logic        ack,
  output logic        frame_valid,
  output logic [10:0] identifier,
  output logic        remote,
  output logic [3:0]  length,
  output logic [1:0]  error
);
  // The bytes of a frame. Values from 8 up are data, and wrap round to the CRC.
  localparam logic [3:0] CrcLow = 4'd1, Tail = 4'd2, Recover = 4'd3, Idle = 4'd5, Control = 4'd7;
  localparam logic [2:0] Padded = 3'd2;

  logic [14:0] crc_q, crc_d;
  logic [3:0]  octet_q, octet;
  logic [2:0]  left_q, run_q;
  logic        last_q, good_q, ends, same, stuff, stuffed, in_control, in_tail, in_recovery;
  logic        opening, idle, delimiter, stuff_error, form_error, crc_error, fault, to_recover;
  logic        to_idle, to_crc, restart, good;

  assign ends        = left_q == 3'd0;
  assign opening     = octet_q == Idle;
  assign in_control  = octet_q == Control;
  assign in_tail     = octet_q == Tail;
  assign in_recovery = octet_q == Recover || octet_q == Recover + 4'd1;
  assign idle        = opening && left_q[1];
  assign delimiter   = octet_q == CrcLow && ends;
  assign stuffed     = (octet_q[3] || octet_q[2] == octet_q[1] || (opening && !idle)) && !delimiter;
  assign octet       = octet_q ^ {&octet_q[2:0], &octet_q[1:0], octet_q[0], 1'b1};
  assign same        = rx == last_q;
  assign stuff       = run_q[2];

  assign stuff_error = stuff && same;
  assign form_error  = !stuff && (rx ? in_control && left_q == 3'd5
                                  : delimiter || (in_tail && !(&left_q)));
  assign crc_error = !stuff && rx && delimiter && crc_d != 15'd1;
  assign fault     = stuff_error || form_error || crc_error;
  assign good      = sample && !stuff && !fault && ends && (octet_q[3] || delimiter || in_tail);

  // The first byte count that has all the ones of `length` is `length` itself.
  assign to_recover = !rst && (fault || (in_recovery && !rx));
  assign to_idle    = rst || (ends && (in_tail || octet_q == Recover + 4'd1));
  assign to_crc     = octet[3] && (remote || (!length[3] && &(octet[2:0] | ~length[2:0])));
  assign restart    = to_recover || to_idle;

  // The enables settle while the clock is high, so OR gates can stop the clock without a glitch.
  logic sample_clk, last_clk, run_clk, report_clk;

  assign sample_clk = clk || !(rst || sample);
  assign last_clk   = sample_clk || !(rst || !same);
  assign run_clk    = sample_clk || !(rst || (same && stuffed) || run_q != 3'd0);
  assign report_clk = clk || !(rst || (sample && (ends || stuff_error || form_error)) || good_q
                               || error != 2'd0);

  logic field_en_l, field_clk;
  always_latch if (!sample_clk) field_en_l = rst || ((!stuff || same) && !(idle && rx));
  assign field_clk = sample_clk & field_en_l;

  logic octet_en_l, octet_clk;
  always_latch if (!field_clk) octet_en_l = restart || ends;
  assign octet_clk = field_clk & octet_en_l;

  always_ff @(posedge last_clk) last_q <= rx;

  always_ff @(posedge run_clk) begin
    run_q <= !rst && stuffed && same && !stuff && !form_error
           ? {run_q[1] && !run_q[0], run_q[0], !run_q[1]} : 3'd0;
  end

  always_ff @(posedge field_clk) begin
    left_q <= restart ? Padded : left_q ^ {left_q[1:0] == 2'd0, !left_q[0], 1'b1};
  end

  for (genvar i = 0; i < 8; i++) begin : g_bit
    logic bit_l, half_open, open;

    assign half_open = !sample_clk && (left_q[2] == 1'(i >> 2) && !idle);
    assign open      = half_open && left_q[1:0] == 2'(i);
    always_latch if (open) bit_l = rx;
    assign data[i] = bit_l;
  end

  // The remainder after a byte. The delimiter counts as one more bit, so a good frame leaves 1.
  always @* begin
    crc_d = crc_q;
    for (int i = 0; i < 8; i++) crc_d = (crc_d << 1) ^ (15'h4599 & {15{crc_d[14]}});
    crc_d[7:0] = crc_d[7:0] ^ {data[7:1], rx && ends};
  end

  always_ff @(posedge octet_clk) begin
    octet_q <= to_recover ? Recover : to_idle ? Idle : to_crc ? 4'd0 : octet;
    crc_q   <= opening ? 15'(data[1:0]) : crc_d;
  end

  logic header_open;

  assign header_open = !sample_clk && (in_control && ends);

  always_latch if (header_open) {identifier, remote, length} = {crc_q[9:0], data[7:6], data[3:0]};

  // One flop serves the three good reports. The byte that follows tells them apart.
  always_ff @(posedge report_clk) begin
    good_q <= !rst && good;
    error  <= {2{!rst && sample}} & {form_error || crc_error, stuff_error || crc_error};
  end

  assign ack         = good_q && in_tail;
  assign frame_valid = good_q && opening;
  assign byte_valid  = good_q && !in_tail && !opening;
endmodule
