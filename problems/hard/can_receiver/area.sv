// With five bits of padding, a frame and the wait after an error are both whole bytes, so one
// counter with three jumps is all the state. The header passes through the CRC's register into
// latches.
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
  // The counter's top four bits. Values from 8 up are the data bytes, which wrap round to the CRC.
  localparam logic [3:0] CrcLow = 4'd1, Tail = 4'd2, Recover = 4'd3, Idle = 4'd5, Control = 4'd7;
  localparam logic [2:0] Padding = 3'd5;

  logic [14:0] crc_q;
  logic [6:0]  count_now, count;
  logic [4:0]  history_q;
  logic [3:0]  octet;
  logic        carry, ends, stuff, in_control, in_tail, in_recovery, idle, delimiter, plain;
  logic        stuff_error, form_error, crc_error, fault, to_recover, to_idle, to_crc, good_q;

  // Stored inverted, which saves gates.
  logic [6:0] count_n_q;

  assign count_now = ~count_n_q;

  assign octet       = count_now[6:3];
  assign ends        = &count_now[2:0];
  assign in_control  = octet == Control;
  assign in_tail     = octet == Tail;
  assign in_recovery = octet == Recover || octet == Recover + 4'd1;
  assign idle        = octet == Idle && !count_now[1];
  assign delimiter   = octet == CrcLow && ends;
  assign stuff       = (octet[3] || octet[2] == octet[1]) && (&history_q || history_q == 5'd0);

  always @* begin
    carry = 1'b1;
    for (int i = 0; i < 7; i++) begin
      count[i] = count_now[i] ^ carry;
      carry    = count_now[i] && carry;
    end
  end

  assign stuff_error = stuff && rx == history_q[0];
  assign form_error  = rx ? in_control && count_now[2:0] == 3'd2
                          : delimiter || (in_tail && count_now[2:0] != 3'd0);
  assign crc_error = rx && delimiter && crc_q != 15'd0;
  assign fault     = stuff || form_error || crc_error;

  // The first byte count that has all the ones of `length` is `length` itself.
  assign to_recover = !rst && (fault || (in_recovery && !rx));
  assign to_idle    = rst || (ends && (in_tail || octet == Recover + 4'd1)) || (idle && rx);
  assign to_crc     = ends && count[6] && (remote || (!length[3] && &(count[5:3] | ~length[2:0])));

  // The enables settle while the clock is high, so OR gates can stop the clock without a glitch.
  logic sample_clk, field_clk;

  assign sample_clk = clk || !(rst || sample);
  assign field_clk  = sample_clk || !(rst || !stuff || stuff_error);

  // The CRC needs no clearing: without feedback, its first 15 bits push out whatever it held.
  assign plain = octet[3:2] == 2'b01 && !(in_control && count_now[2]);

  always_ff @(posedge sample_clk) history_q <= {history_q[3:0], rx || rst};

  always_ff @(posedge field_clk) begin
    if (to_recover) count_n_q <= ~({Recover, Padding});
    else if (to_idle) count_n_q <= ~({Idle, Padding});
    else count_n_q <= ~({to_crc ? 4'd0 : count[6:3], count[2:0]});
    crc_q <= {crc_q[13:0], rx} ^ (15'h4599 & {15{crc_q[14] && !plain}});
    data  <= {data[6:0], rx};
  end

  logic header_open, length_open;

  assign length_open = !clk && in_control;
  assign header_open = length_open && !count_now[2];

  always_latch if (header_open) {identifier, remote} = crc_q[12:1];
  always_latch if (length_open) length = {data[2:0], rx};

  // One flop serves the three good reports. The byte that follows tells them apart.
  always_ff @(posedge clk) begin
    good_q <= !rst && sample && !fault && ends && (octet[3] || delimiter || in_tail);
    error  <= {2{!rst && sample}}
            & (stuff ? {1'b0, stuff_error} : {form_error || crc_error, crc_error});
  end

  assign ack         = good_q && in_tail;
  assign frame_valid = good_q && !octet[3] && octet[2];
  assign byte_valid  = good_q && !ack && !frame_valid;
endmodule
