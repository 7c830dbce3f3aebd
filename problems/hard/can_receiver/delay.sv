// The cycle of a sample registers every decision, and the spare one after it applies them to
// one-hot states behind clock gates. Five bits of padding make a frame whole bytes. Many flops.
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
  // The first cycle's decisions.
  logic rx_q, zero_q, sampled_n_q, field_n_q, octet_n_q, header_n_q, length_n_q;
  logic stuff_error_q, extended_q, broken_q, delimited_q, byte_q, finished_q, recovered_q;

  // The state. `bit_q` is the place in a byte, and the others say which byte it is.
  logic [14:0] crc_q;
  logic [10:0] quiet_q;
  logic [7:0]  bit_q, bytes_q, stops_n_q;
  logic [4:0]  ones_q, zeros_q;
  logic [3:0]  crc_zero_q;
  logic        first_q, second_q, control_q, data_q, crc_high_q, crc_low_q, tail_q;
  logic        active_q, resting_q, idle_q, deaf_q, plain_q, stuffed_q, feedback_q, clean_q;
  logic        feedback_n_q, sound_q;
  logic        extension_q, delimiter_q, ending_q, header_q, more_q, empty_q, crc_wrong;
  logic        wrong_stuff_q, wrong_form_q, wrong_crc_q, counts_q, fault;

  always_ff @(posedge clk) begin
    rx_q          <= rx;
    zero_q        <= !rst && sample && !rx;
    sampled_n_q   <= !sample || rst;
    field_n_q     <= !(sample && (plain_q || resting_q));
    octet_n_q     <= !(sample && ((plain_q && bit_q[7]) || resting_q));
    header_n_q    <= !(sample && plain_q && header_q);
    length_n_q    <= !(sample && plain_q && control_q);
    stuff_error_q <= !rst && sample && !plain_q && (rx ? ones_q[0] : zeros_q[0]);
    extended_q    <= !rst && sample && plain_q && rx && extension_q;
    broken_q      <= !rst && sample && plain_q && !rx && (delimiter_q || ending_q);
    delimited_q   <= !rst && sample && plain_q && rx && delimiter_q;
    byte_q        <= !rst && sample && plain_q && bit_q[7] && data_q;
    finished_q    <= !rst && sample && rx && bit_q[7] && tail_q;
    recovered_q   <= sample && rx && quiet_q[9] && deaf_q;
    crc_zero_q    <= {crc_q[14:12] == 3'd0, crc_q[11:8] == 4'd0, crc_q[7:4] == 4'd0,
                      crc_q[3:0] == 4'd0};
    stops_n_q <= ~(bytes_q & (length[3] ? 8'h80 : 8'((9'd1 << length[2:0]) >> 1)));
    empty_q   <= remote || (length[2:0] == 3'd0 && !rx);
  end

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = rst || !sampled_n_q;
  assign sample_clk = clk & sample_en_l;

  logic field_en_l, field_clk;
  always_latch if (!clk) field_en_l = !field_n_q;
  assign field_clk = clk & field_en_l;

  logic octet_en_l, octet_clk;
  always_latch if (!clk) octet_en_l = !octet_n_q;
  assign octet_clk = clk & octet_en_l;

  logic header_en_l, header_clk;
  always_latch if (!clk) header_en_l = !header_n_q;
  assign header_clk = clk & header_en_l;

  logic length_en_l, length_clk;
  always_latch if (!clk) length_en_l = !length_n_q;
  assign length_clk = clk & length_en_l;

  // Runs of ones and of zeros, in unary. `plain_q` says that the next bit is not a stuff bit.
  always_ff @(posedge sample_clk) begin
    ones_q  <= {ones_q[3:0], 1'b1} & {5{rx_q}};
    zeros_q <= {zeros_q[3:0], 1'b1} & {5{!rx_q && !rst}};
    plain_q <= rst || !(stuffed_q && active_q && (rx_q ? ones_q[3] : zeros_q[3]));
    quiet_q <= {quiet_q[9:0], 1'b1} & {11{counts_q}};
  end

  always_ff @(posedge field_clk) begin
    bit_q       <= resting_q ? 8'b0100_0000 : {bit_q[6:0], bit_q[7]};
    extension_q <= active_q && control_q && bit_q[1];
    delimiter_q <= active_q && crc_low_q && bit_q[6];
    ending_q    <= active_q && tail_q;
    stuffed_q   <= active_q && (first_q || stuffed_q) && !(crc_low_q && bit_q[6]);
    header_q    <= resting_q || (header_q && !(control_q && bit_q[1]));
    // The CRC needs no clearing: without feedback, its first 15 bits push out whatever it held.
    clean_q      <= active_q && (clean_q || (control_q && bit_q[3]));
    feedback_q   <= (crc_q[13] ^ feedback_q) && clean_q && active_q;
    feedback_n_q <= !((crc_q[13] ^ feedback_q) && clean_q && active_q);
    crc_q       <= {crc_q[13:0], rx_q} ^ (15'h0019 & {15{feedback_q}})
                 ^ (15'h4580 & {15{!feedback_n_q}});
    data        <= {data[6:0], rx_q};
  end

  always_ff @(posedge header_clk) {identifier, remote} <= {identifier[9:0], remote, rx_q};
  always_ff @(posedge length_clk) length <= {length[2:0], rx_q};

  always_ff @(posedge octet_clk) begin
    first_q    <= resting_q;
    second_q   <= active_q && first_q;
    control_q  <= active_q && second_q;
    data_q     <= active_q && ((control_q && !empty_q) || (data_q && more_q));
    bytes_q    <= control_q ? 8'd1 : bytes_q << 1;
    crc_high_q <= active_q && ((control_q && empty_q) || (data_q && !more_q));
    crc_low_q  <= active_q && crc_high_q;
    tail_q     <= active_q && crc_low_q;
  end

  // The second cycle's reports. After a fault the receiver is deaf until the bus has been quiet.
  assign crc_wrong = !(&crc_zero_q);

  assign fault = !sound_q;
  assign error = {wrong_form_q || wrong_crc_q, wrong_stuff_q || wrong_crc_q};

  always_ff @(posedge clk) begin
    more_q        <= &stops_n_q;
    sound_q       <= rst || !(active_q
                              && (stuff_error_q || extended_q || broken_q
                                  || (delimited_q && crc_wrong)));
    counts_q      <= rx && (deaf_q || fault);
    wrong_stuff_q <= !rst && active_q && stuff_error_q;
    wrong_form_q  <= !rst && active_q && (extended_q || broken_q);
    wrong_crc_q   <= !rst && active_q && delimited_q && crc_wrong;
    ack           <= !rst && active_q && delimited_q && !crc_wrong;
    byte_valid    <= !rst && active_q && byte_q;
    frame_valid   <= !rst && active_q && finished_q;

    active_q  <= !rst && ((idle_q && zero_q) || (active_q && !fault && !finished_q));
    resting_q <= rst || !((idle_q && zero_q) || (active_q && !fault && !finished_q));
    deaf_q    <= !rst && (fault || (deaf_q && !recovered_q));
    idle_q    <= rst || recovered_q || (active_q && finished_q) || (idle_q && !zero_q);
  end
endmodule
